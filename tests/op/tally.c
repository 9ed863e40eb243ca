// An op with effects and every kind of attribute, which logs each set_up and tear_down to a file.

#include <shoal/op.h>
#include <stdlib.h>

static void report(const char* event, const shoal_op_call* call) {
  FILE* log = fopen(getenv("TALLY_LOG"), "a");
  if (!log) return;
  (void)fprintf(log, "%s %d %d\n", event, call->device, *(const int32_t*)call->constants[0].data);
  (void)fclose(log);
}

static shoal_status set_up(const shoal_op_call* call, void** total, shoal_error* error) {
  int32_t start = *(const int32_t*)call->constants[0].data;
  if (start < 0) return shoal_fail(error, SHOAL_BAD_VALUE, "%d is too low a start", start);
  shoal_status status = shoal_op_allocate(call, sizeof start, total, error);
  if (!status) *(int32_t*)*total = start;
  report("set_up", call);
  return status;
}

static void tear_down(const shoal_op_call* call) {
  report("tear_down", call);
}

static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  int32_t amount = *(const int32_t*)call->inputs[0].data;
  if (amount < 0) return shoal_fail(error, SHOAL_BAD_VALUE, "%d is negative", amount);
  *(int32_t*)call->outputs[0].data = *(int32_t*)call->state += amount;

  const shoal_attribute* word = &call->attributes[1];
  uint8_t* letters = call->outputs[1].data;
  for (size_t i = 0; i < call->outputs[1].count; i++)
    letters[i] = i < word->length ? word->text[i] : '.';
  uint32_t* halves = call->outputs[2].data;
  halves[0] = (uint32_t)call->attributes[2].integer;
  halves[1] = (uint32_t)((uint64_t)call->attributes[2].integer >> 32);
  return SHOAL_OK;
}

SHOAL_OP = {
    .name = "tally",
    .inputs = {{"amount", SHOAL_INT32}},
    .outputs = {{"total", SHOAL_INT32},
                {"letters", SHOAL_UINT8, "width-1"},
                {"halves", SHOAL_UINT32, "2"}},
    .attributes = {{"width", SHOAL_INTEGER, 4}, {"word", SHOAL_TEXT}, {"wide", SHOAL_INTEGER}},
    .cpu = run,
    .constants = {{"start", SHOAL_INT32}},
    .set_up = set_up,
    .tear_down = tear_down,
    .has_effects = true,
};
