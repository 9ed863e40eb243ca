#include "xla/kernel_target.h"

#include <string.h>

// The indices of the op's attributes.
enum { KERNEL, LAUNCH };
enum { NAME_BYTES = 512, ALIGNMENT = 16 };

// The layout of the attribute "launch", which holds only as many parameters as the kernel has.
typedef struct description {
  uint64_t blocks[3];
  uint64_t threads[3];
  uint64_t shared_bytes;
  struct parameter {
    uint64_t kind;
    uint64_t value;
  } parameters[SHOAL_MAX_PARAMETERS];
} description;

static shoal_status fail_damaged(shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_VALUE, "this kernel's call is damaged; trace it again");
}

// Replaces a buffer parameter's index with the buffer's address. A scalar stays as it is.
static shoal_status resolve(const shoal_op_call* call, struct parameter* given,
                            shoal_error* error) {
  if (given->kind == SHOAL_SCALAR_PARAMETER) return SHOAL_OK;
  bool is_input = given->kind == SHOAL_INPUT_PARAMETER;
  if (given->kind > SHOAL_OUTPUT_PARAMETER ||
      given->value >= (is_input ? call->num_inputs : call->num_outputs)) {
    return fail_damaged(error);
  }
  given->value = (uintptr_t)(is_input ? call->inputs : call->outputs)[given->value].data;

  // kernels rely on this alignment, and a misaligned access would poison the CUDA context
  if (given->value % ALIGNMENT == 0) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "a kernel's array is not aligned to %d bytes",
                    ALIGNMENT);
}

// Returns whether XLA has broken an input's aliasing. An input that no parameter names is updated
// in place, so it must also be one of the outputs. XLA can break that in an export that has none of
// the barriers of python/shoal/_xla/barriers.py.
static bool has_lost_an_input(const shoal_op_call* call, const struct parameter* given,
                              size_t count) {
  for (size_t i = 0; i < call->num_inputs; i++) {
    bool is_seen = call->inputs[i].count == 0;
    for (size_t j = 0; j < count; j++) {
      is_seen |= given[j].kind == SHOAL_INPUT_PARAMETER && given[j].value == i;
    }
    for (size_t j = 0; j < call->num_outputs; j++)
      is_seen |= call->outputs[j].data == call->inputs[i].data;
    if (!is_seen) return true;
  }
  return false;
}

static shoal_status launch_described(const shoal_op_call* call, shoal_error* error) {
  const shoal_attribute* kernel = &call->attributes[KERNEL];
  const shoal_attribute* bytes = &call->attributes[LAUNCH];
  description given;
  size_t head = offsetof(description, parameters);
  if (bytes->length < head || bytes->length > sizeof given || kernel->length >= NAME_BYTES ||
      (bytes->length - head) % sizeof *given.parameters) {
    return fail_damaged(error);
  }
  memcpy(&given, bytes->text, bytes->length);
  size_t count = (bytes->length - head) / sizeof *given.parameters;
  if (has_lost_an_input(call, given.parameters, count)) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "XLA has fused this kernel with the slices around it, and lost an in-place "
                      "array; trace or export the program again");
  }
  char name[NAME_BYTES];
  (void)snprintf(name, sizeof name, "%.*s", (int)kernel->length, kernel->text);

  shoal_launch launch = {name, .shared_bytes = given.shared_bytes};
  for (int i = 0; i < 3; i++) {
    launch.blocks[i] = given.blocks[i];
    launch.threads[i] = given.threads[i];
  }
  for (size_t i = 0; i < count; i++) {
    shoal_status status = resolve(call, &given.parameters[i], error);
    if (status) return status;
    launch.parameters[i] = &given.parameters[i].value;
  }
  return shoal_op_launch(call, &launch, error);
}

static const shoal_op kernel_op = {
    "a kernel from shoal.op.kernel",
    .attributes = {{"kernel", SHOAL_TEXT, .is_required = true},
                   {"launch", SHOAL_TEXT, .is_required = true}},
    .cuda = launch_described,
    .has_kernels = true,
};

SHOAL_XLA_TARGET(kernel, .op = &kernel_op, .is_capturable = true)
