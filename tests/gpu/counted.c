// An op with effects, which reverses a row and adds the number of calls so far.
//
// With -DON_DEVICE it does that in a kernel. Its shape has no "...", so vmap loops over it.

#include <shoal/op.h>

#ifdef __CUDACC__

extern "C" __global__ void reverse(const float* x, float* y, int calls) {
  y[blockIdx.x] = x[gridDim.x - 1 - blockIdx.x] + calls;
}

#else

static int calls;

static shoal_status set_up(const shoal_op_call* call, void** state, shoal_error* error) {
  calls = 0;
  return shoal_op_allocate(call, 1, state, error);
}

static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  const float* x = call->inputs[0].data;
  float* y = call->outputs[0].data;
  size_t count = call->outputs[0].count;
  calls++;
  if (call->is_cuda) {
    return shoal_op_launch(call, &(shoal_launch){"reverse", {count}, {1}, {&x, &y, &calls}}, error);
  }
  for (size_t i = 0; i < count; i++) y[i] = x[count - 1 - i] + (float)calls;
  return SHOAL_OK;
}

SHOAL_OP = {
    .name = "counted",
    .inputs = {{"x", SHOAL_FLOAT32, "n"}},
    .outputs = {{"y", SHOAL_FLOAT32, "n"}},
    .cpu = run,
    .set_up = set_up,
    .has_effects = true,
#ifdef ON_DEVICE
    .cuda = run,
    .has_kernels = true,
#endif
};

#endif
