// Ops and kernels through each of XLA's stages, and with each driver call made to fail in turn.

#include <stdalign.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/add_kernel.h"
#include "cuda/stand_in/stand_in.h"
#include "xla/frames.h"
#include "xla/kernel_target.h"
#include "xla/user_ops.h"

enum { COUNT = 4, TABLE_BYTES = COUNT * 4 };

//------------------------------------------- the ops ---------------------------------------------

static atomic_int set_ups, tear_downs;
static bool set_up_fails;

static shoal_status launch_add(const shoal_op_call* call, const void* from, void* to,
                               int32_t amount, shoal_error* error) {
  return shoal_op_launch(call, &(shoal_launch){"add", {COUNT}, {1}, {&from, &to, &amount}}, error);
}

// The state is the constant plus the device's ordinal, worked out on that device.
static shoal_status set_up(const shoal_op_call* call, void** state, shoal_error* error) {
  CHECK(current_stage >= XLA_INITIALIZE && call->is_cuda && call->stream && !call->num_inputs);
  CHECK(shoal_op_size(call, "n") == COUNT && shoal_op_size(call, "other") == -1);
  shoal_status status = shoal_op_allocate(call, TABLE_BYTES, state, error);
  if (!status) status = launch_add(call, call->constants[0].data, *state, call->device, error);
  if (!status && set_up_fails) status = SHOAL_BAD_STATE;
  set_ups += !status;
  return status;
}

static void tear_down(const shoal_op_call* call) {
  CHECK(call->state && call->is_cuda);
  tear_downs++;
}

static shoal_status look_up(const shoal_op_call* call, shoal_error* error) {
  CHECK(shoal_op_allocate(call, 1, &(void*){NULL}, NULL) == SHOAL_BAD_STATE);
  return launch_add(call, call->state, call->outputs[0].data, (int32_t)call->attributes[0].integer,
                    error);
}

static const shoal_op table_op = {"table",
                                  .outputs = {{"y", SHOAL_INT32, "n"}},
                                  .attributes = {{"amount", SHOAL_INTEGER, 100}},
                                  .cuda = look_up,
                                  .constants = {{"table", SHOAL_INT32, "n"}},
                                  .set_up = set_up,
                                  .tear_down = tear_down,
                                  .has_kernels = true};

static shoal_status make_counter(const shoal_op_call* call, void** state, shoal_error* error) {
  CHECK(!call->is_cuda && !call->stream);
  return shoal_op_allocate(call, sizeof(int32_t), state, error);
}

static shoal_status count(const shoal_op_call* call, shoal_error* error) {
  (void)error;
  int32_t calls = ++*(int32_t*)call->state;
  for (int i = 0; i < COUNT; i++) ((int32_t*)call->outputs[0].data)[i] = calls;
  return SHOAL_OK;
}

static const shoal_op counter_op = {"counter", .outputs = {{"calls", SHOAL_INT32, "4"}},
                                    .cpu = count, .set_up = make_counter, .has_effects = true};

static shoal_user_op* open_op(const shoal_op* op) {
  shoal_buffer table = {(int32_t[]){10, 20, 30, 40}, SHOAL_INT32, 1, (int64_t[]){COUNT}, COUNT};
  shoal_user_op* entry = NULL;
  CHECK_OK(shoal_user_op_check(op, NULL));
  CHECK_OK(shoal_user_op_open(op, op->name, &table, op == &table_op, &entry, NULL));
  return entry;
}

//------------------------------------------ the calls --------------------------------------------

// One call of an op or a kernel, with the memory that its frame points at.
typedef struct trial {
  frame_parts call;
  packed_image image;
  alignas(16) int32_t values[COUNT];
  uint64_t launch[13];
} trial;

static void begin_trial(trial* self, const char* target, const char* digest, bool is_cuda) {
  *self = (trial){{target, is_cuda, is_cuda ? stand_in_stream(0) : NULL},
                  pack(80, true, PLAIN_ADD_PTX)};
  void* values = is_cuda ? stand_in_lend(self->values, sizeof self->values) : self->values;
  add_result(&self->call, XLA_S32, values, COUNT, 0);
  add_text(&self->call, "_op", digest);
  add_text(&self->call, "_name", digest);
  add_text(&self->call, "_digest", digest);
  add_text(&self->call, "_kernels", "add/3");
  add_bytes(&self->call, "_images", &self->image, sizeof self->image);
}

// Prepares a kernel call that adds 5 to its result, with more shared memory than the default limit.
static void begin_kernel(trial* self, const char* digest) {
  begin_trial(self, "shoal_kernel_v1", digest, true);
  uint64_t launch[] = {COUNT, 1,
                       1,     1,
                       1,     1,
                       60000, SHOAL_OUTPUT_PARAMETER,
                       0,     SHOAL_OUTPUT_PARAMETER,
                       0,     SHOAL_SCALAR_PARAMETER,
                       5};
  add_text(&self->call, "kernel", "add");
  add_bytes(&self->call, "launch", memcpy(self->launch, launch, sizeof launch), sizeof launch);
}

// Waits for the call's work, and returns the last element of its result.
static int32_t end_trial(trial* self) {
  if (self->call.is_cuda) {
    stand_in_finish(self->call.stream);
    stand_in_take_back(self->call.buffers[0].data);
  }
  return self->values[COUNT - 1];
}

// Runs an op through all its stages. Returns the last element of its result, or -1 on a failure.
static int32_t call_op(const char* name, bool is_cuda, int ordinal) {
  trial one;
  begin_trial(&one, "shoal_op_v1", name, is_cuda);
  one.call.ordinal = ordinal;
  bool failed = run_stages(&one.call);
  int32_t result = end_trial(&one);
  return failed ? -1 : result;
}

//-------------------------------------------- state ----------------------------------------------

static void test_set_up_waits_for_the_stage_that_has_a_stream(void) {
  shoal_user_op* entry = open_op(&table_op);
  size_t live = stand_in_live();
  trial one;
  begin_trial(&one, "shoal_op_v1", "table", true);
  add_scalar(&one.call, "amount", XLA_S64, &(int64_t){7});
  stand_in_count();
  CHECK(!run_stage(&one.call, XLA_INSTANTIATE) && !run_stage(&one.call, XLA_PREPARE));
  CHECK(!run_stage(&one.call, XLA_EXECUTE + 1) && !stand_in_count().calls && set_ups == 0);

  set_up_fails = true;
  CHECK(says(run_stage(&one.call, XLA_INITIALIZE), "table: it failed, without calling shoal_fail"));
  CHECK(stand_in_live() == live && tear_downs == 0);
  set_up_fails = false;
  CHECK(!run_stage(&one.call, XLA_INITIALIZE) && !run_stage(&one.call, XLA_INITIALIZE) &&
        set_ups == 1);

  // the state is ready for any stream, and a call only enqueues
  one.call.stream = stand_in_stream(1);
  stand_in_count();
  CHECK(!run_stage(&one.call, XLA_EXECUTE));
  stand_in_counts counts = stand_in_count();
  CHECK(counts.launches == 1 && !counts.waits && !counts.copies && !counts.allocations);

  // closing waits for that work, and needs no context
  stand_in_leave();
  shoal_user_op_close(entry);
  shoal_user_op_close(entry);
  stand_in_enter(0);
  CHECK(one.values[0] == 17 && tear_downs == 1 && stand_in_live() == live);
  CHECK(says(run_stage(&one.call, XLA_EXECUTE), "the op table is closed"));
  end_trial(&one);
}

static void* close_op(void* entry) {
  shoal_user_op_close(entry);
  return NULL;
}

static void test_closing_waits_for_each_stream_and_leaves_a_capture_alone(void) {
  shoal_user_op* entry = open_op(&table_op);
  trial trials[2];
  for (int i = 0; i < 2; i++) {
    begin_trial(&trials[i], "shoal_op_v1", "table", true);
    trials[i].call.stream = stand_in_stream(i);
    CHECK(!run_stages(&trials[i].call) && trials[i].values[0] == 0);
  }
  stand_in_begin_capture(stand_in_stream(2));
  run_together(1, close_op, entry);
  CHECK(stand_in_end_capture(stand_in_stream(2), 0) == 0);
  for (int i = 0; i < 2; i++) CHECK(trials[i].values[0] == 110 && end_trial(&trials[i]) == 140);
}

static void* call_on_a_device(void* next) {
  int device = atomic_fetch_add((atomic_int*)next, 1) % 2;
  stand_in_enter(device);
  for (int i = 0; i < 50; i++) {
    CHECK(call_op("table", true, 0) == 140 + device);
    CHECK(call_op("counter", true, 0) > i && call_op("counter", false, device) > i);
  }
  stand_in_leave();
  return NULL;
}

static void test_each_device_is_set_up_once(void) {
  shoal_user_op* entries[] = {open_op(&table_op), open_op(&counter_op)};
  set_ups = tear_downs = 0;
  atomic_int next = 0;
  run_together(6, call_on_a_device, &next);
  CHECK(set_ups == 2 && call_op("counter", true, 0) == 151 && call_op("counter", false, 1) == 151);
  CHECK(call_op("counter", false, -1) == 151);  // a runtime that knows no ordinal has one device
  CHECK(call_op("table", false, 0) < 0 && says(last_error.message, "runs only on CUDA"));
  for (int i = 0; i < 2; i++) shoal_user_op_close(entries[i]);
  CHECK(tear_downs == 2);
}

static void* call_until_closed(void* calls) {
  while (call_op("counter", false, 0) > 0) ++*(atomic_int*)calls;
  CHECK(says(last_error.message, "is closed"));
  return NULL;
}

static void test_closing_during_calls(void) {
  shoal_user_op* entry = open_op(&counter_op);
  atomic_int calls = 0;
  pthread_t threads[] = {start_thread(call_until_closed, &calls),
                         start_thread(call_until_closed, &calls)};
  while (calls < 200) sleep_ms(1);
  shoal_user_op_close(entry);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

//------------------------------------------- kernels ---------------------------------------------

static void test_a_kernel_is_captured_and_replayed(bool is_initialized) {
  trial one;
  begin_kernel(&one, is_initialized ? "warm" : "cold");
  CHECK(!is_initialized || !run_stage(&one.call, XLA_INITIALIZE));
  stand_in_begin_capture(one.call.stream);
  CHECK(!run_stage(&one.call, XLA_EXECUTE));
  CHECK(stand_in_end_capture(one.call.stream, 3) == 1 && end_trial(&one) == 15);
}

static void test_an_empty_launch_leaves_no_graph_empty(void) {
  trial one;
  begin_kernel(&one, "empty");
  one.launch[0] = 0;
  stand_in_count();
  CHECK(!run_stages(&one.call) && !stand_in_count().launches);
  stand_in_begin_capture(one.call.stream);
  CHECK(!run_stage(&one.call, XLA_EXECUTE));
  CHECK(stand_in_end_capture(one.call.stream, 1) == 1 && end_trial(&one) == 0);
}

static void test_an_array_in_place_must_be_an_output(void) {
  trial one;
  begin_kernel(&one, "in place");
  void* result = one.call.buffers[0].data;
  add_result(&one.call, XLA_S32, result, COUNT, 0);
  one.call.num_operands = 1;
  CHECK(!run_stages(&one.call));
  one.call.buffers[1].data = (char*)result + 256;
  CHECK(says(run_stages(&one.call), "lost an in-place array") && end_trial(&one) == 5);
}

// Checks that a kernel call, altered by `change`, fails with these words and writes nothing.
#define CHECK_REFUSED(change, words)           \
  do {                                         \
    trial one;                                 \
    begin_kernel(&one, #change);               \
    (change);                                  \
    CHECK(says(run_stages(&one.call), words)); \
    CHECK(end_trial(&one) == 0);               \
  } while (0)

static void test_bad_kernel_calls(void) {
  CHECK_REFUSED(one.image.code[0]++, "damaged");
  CHECK_REFUSED(one.image.header.size = UINT32_MAX, "damaged");
  CHECK_REFUSED(one.image = pack(100, true, ADD_PTX("8.8", "sm_100")),
                "no code for a card of compute capability 9.0");
  CHECK_REFUSED(one.image = pack(80, false, ""), "SHOAL_CUDA_ARCHS=90");
  CHECK_REFUSED(one.image = pack(80, true, "refused"),
                "cuModuleLoadData failed with a CUDA error (200)");
  CHECK_REFUSED(one.image = pack(80, true, ADD_PTX("95.0", "sm_80")),
                "compiled with CUDA 99, but the driver is for CUDA 1");
  CHECK_REFUSED(one.call.names[4].size--, "traced where JAX had no GPU");
  CHECK_REFUSED(one.call.texts[5].size--, "there is no kernel 'ad'");
  CHECK_REFUSED(one.call.kinds[5] = XLA_SCALAR_ATTRIBUTE, "'kernel' is of the wrong type");
  CHECK_REFUSED(one.call.texts[6].size--, "damaged");
  CHECK_REFUSED(one.call.texts[6].size -= 16, "takes 3 parameters, not 2");
  CHECK_REFUSED(one.launch[1] = 65536, "CUDA allows at most");
  CHECK_REFUSED(one.launch[3] = 1025, "CUDA allows at most");
  CHECK_REFUSED(one.launch[6] = 232449, "this card has 232448");
  CHECK_REFUSED(one.launch[7] = SHOAL_INPUT_PARAMETER, "damaged");
  CHECK_REFUSED(one.launch[8] = 1, "damaged");
}

static void test_a_call_without_its_device(void) {
  trial one;
  begin_kernel(&one, "fine");
  frame_parts corrupted = one.call;
  corrupted.stream = NULL;
  CHECK(says(run_stages(&corrupted), "no CUDA stream"));
  corrupted = one.call;
  corrupted.buffers[0].data = (char*)corrupted.buffers[0].data + 4;
  CHECK(says(run_stages(&corrupted), "not aligned"));
  stand_in_leave();
  CHECK(says(run_stages(&one.call), "no CUDA context"));
  stand_in_enter(0);
  end_trial(&one);
}

static void test_the_choice_of_image(void) {
  packed_image images[] = {pack(75, true, "a"), pack(80, false, "b"), pack(86, true, "c"),
                           pack(86, false, "d"), pack(120, false, "e")};
  const int cards[] = {75, 80, 89, 90, 121};
  for (int i = 0; i < 5; i++) {
    shoal_image chosen;
    CHECK_OK(shoal_images_choose((char*)images, sizeof images, cards[i], &chosen, NULL));
    CHECK(chosen.code[0] == "abdce"[i]);
  }
}

// Returns the first character of the chosen code, or 0 if there is none.
static char chosen_for(int card, uint32_t arch, const char* ptx) {
  packed_image images[] = {pack(arch, false, "cubin"), pack(arch, true, ptx)};
  shoal_image chosen = {.code = ""};
  shoal_images_choose((char*)images, sizeof images, card, &chosen, NULL);
  return chosen.code[0];
}

static void test_code_for_one_card_or_one_family_is_not_chosen_for_others(void) {
  CHECK(chosen_for(120, 90, ADD_PTX("8.0", "sm_90")) == '.');
  CHECK(chosen_for(90, 90, ADD_PTX("8.0", "sm_90a")) == 'c');
  CHECK(chosen_for(120, 90, ADD_PTX("8.0", "sm_90a")) == 0);
  CHECK(chosen_for(103, 100, ADD_PTX("8.8", "sm_100a")) == 0);
  CHECK(chosen_for(103, 100, ADD_PTX("8.8", "sm_100f")) == 'c');
  CHECK(chosen_for(120, 100, ADD_PTX("8.8", "sm_100f")) == 0);
}

//------------------------------------------- failures --------------------------------------------

enum { LARGE = 1 << 18 };

static shoal_status bump(const shoal_op_call* call, shoal_error* error) {
  (void)error;
  *(uint8_t*)call->outputs[0].data += 1;
  memset(call->outputs[1].data, 9, LARGE);
  return SHOAL_OK;
}

// Runs a staged call with an array large enough to be mirrored. Returns false if it failed.
static bool call_with_a_mirror(void) {
  static alignas(16) uint8_t memory[2][LARGE];
  memset(memory, 3, sizeof memory);
  uint8_t* lent = stand_in_lend(memory, sizeof memory);
  shoal_buffer buffers[] = {{lent, SHOAL_UINT8, .count = LARGE},
                            {lent + LARGE, SHOAL_UINT8, .count = LARGE}};
  shoal_op_call call = {buffers, buffers, .num_inputs = 1, .num_outputs = 2,
                        .stream = stand_in_stream(0)};
  shoal_device* device = NULL;
  bool failed = shoal_device_current(&device, &last_error) ||
                shoal_staging_run(device, &call, bump, &last_error);
  stand_in_finish(call.stream);
  stand_in_take_back(lent);
  CHECK(failed || (memory[0][0] == 4 && memory[0][1] == 3 && memory[1][LARGE - 1] == 9));
  return !failed;
}

static bool call_everything(void) {
  trial one;
  begin_kernel(&one, "fine");
  bool failed = run_stages(&one.call);
  one.launch[0] = 0;
  failed = failed || run_stages(&one.call);
  CHECK(end_trial(&one) == 5 || failed);
  int32_t result = failed ? -1 : call_op("table", true, 0);
  CHECK(result == 140 || result == -1);
  return result > 0 && call_op("counter", true, 0) > 0 && call_with_a_mirror() &&
         call_with_a_mirror();
}

// Makes the nth driver call fail, and checks the error and the recovery. Returns the name of the
// function that failed, or NULL. Run it in a new process, so that one-time set-up happens again.
static const char* fail_once(size_t nth) {
  shoal_user_op* entries[] = {open_op(&table_op), open_op(&counter_op)};
  stand_in_fail_call(nth);
  bool succeeded = call_everything();
  const char* failed = stand_in_fail_call(0);
  if (succeeded) {
    CHECK(!failed || strcmp(failed, "cuThreadExchangeStreamCaptureMode") == 0);  // in restoring it
  } else {
    CHECK(says(last_error.message, failed) &&
          says(last_error.message, "CUDA_ERROR_UNKNOWN (999): injected"));
  }

  // the calls work again, and nothing stays allocated but two slots, one of them with a mirror
  CHECK(call_everything());
  for (int i = 0; i < 2; i++) shoal_user_op_close(entries[i]);
  CHECK(set_ups == tear_downs && stand_in_live() == 5);
  return failed;
}

static void test_each_call_of_the_driver_failing(void) {
  enum { ROOM = 1 << 14 };
  char* failed = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (size_t nth = 1, used = 1; used != strlen(failed); nth++) {
    used = strlen(failed);
    if (fork() == 0) {
      const char* name = fail_once(nth);
      if (name) (void)snprintf(failed + used, ROOM - used, "%s ", name);
      exit(0);
    }
    int status = 0;
    CHECK(wait(&status) > 0 && status == 0);
  }

  // every driver function has been made to fail, but for these, which only report or clean up
  const char* others =
      "cuDriverGetVersion cuGetErrorName cuGetErrorString cuCtxPushCurrent_v2 cuCtxPopCurrent_v2 "
      "cuMemFreeHost cuMemFree_v2 cuEventDestroy_v2 cuModuleUnload ";
#define CHECK_COVERED(name, parameters) CHECK(says(failed, #name " ") != says(others, #name " "));
  SHOAL_CUDA_FUNCTIONS(CHECK_COVERED)
}

int main(void) {
  stand_in_enter(0);
  test_each_call_of_the_driver_failing();
  test_set_up_waits_for_the_stage_that_has_a_stream();
  test_closing_waits_for_each_stream_and_leaves_a_capture_alone();
  test_each_device_is_set_up_once();
  test_closing_during_calls();
  test_a_kernel_is_captured_and_replayed(true);
  test_a_kernel_is_captured_and_replayed(false);
  test_an_empty_launch_leaves_no_graph_empty();
  test_an_array_in_place_must_be_an_output();
  test_bad_kernel_calls();
  test_a_call_without_its_device();
  test_the_choice_of_image();
  test_code_for_one_card_or_one_family_is_not_chosen_for_others();
  stand_in_leave();
  return 0;
}
