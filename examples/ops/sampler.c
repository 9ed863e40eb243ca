// Samples from a fixed discrete distribution: an op with state. set_up turns the constant weights
// into cumulative sums, once on each device, and each call does a binary search in those.

#include <shoal/op.h>

static void add_up(const float* weights, size_t choices, double* totals) {
  double total = 0;
  for (size_t i = 0; i < choices; i++) totals[i] = total += weights[i];
}

// Returns the first choice whose cumulative sum is above this fraction of the whole.
static int32_t search(const double* totals, size_t choices, float fraction) {
  size_t low = 0;
  for (size_t high = choices - 1; low < high;) {
    size_t middle = (low + high) / 2;
    if (totals[middle] > fraction * totals[choices - 1]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return (int32_t)low;
}

#ifdef __CUDACC__

extern "C" __global__ void prepare(const float* weights, size_t choices, double* totals) {
  add_up(weights, choices, totals);
}

extern "C" __global__ void draw(const double* totals, size_t choices, const float* fractions,
                                size_t count, int32_t* drawn) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) drawn[i] = search(totals, choices, fractions[i]);
}

#else

// Makes the state. On a GPU, the weights are already in device memory, and the call has a stream.
static shoal_status set_up(const shoal_op_call* call, void** totals, shoal_error* error) {
  const float* weights = call->constants[0].data;
  size_t choices = call->constants[0].count;
  if (!choices) return shoal_fail(error, SHOAL_BAD_VALUE, "there must be at least one weight");
  shoal_status status = shoal_op_allocate(call, choices * sizeof(double), totals, error);
  if (status) return status;
  if (call->is_cuda) {
    return shoal_op_launch(call, &(shoal_launch){"prepare", {1}, {1}, {&weights, &choices, totals}},
                           error);
  }
  add_up(weights, choices, *totals);
  return SHOAL_OK;
}

static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  size_t choices = call->constants[0].count;
  size_t count = call->inputs[0].count;
  const float* fractions = call->inputs[0].data;
  int32_t* drawn = call->outputs[0].data;
  if (call->is_cuda) {
    shoal_launch launch = {
        "draw", {(count + 127) / 128}, {128}, {&call->state, &choices, &fractions, &count, &drawn}};
    return shoal_op_launch(call, &launch, error);
  }
  for (size_t i = 0; i < count; i++) drawn[i] = search(call->state, choices, fractions[i]);
  return SHOAL_OK;
}

// Memory from shoal_op_allocate is freed automatically, so this needs no tear_down.
SHOAL_OP = {
    .name = "sampler",
    .inputs = {{"fractions", SHOAL_FLOAT32, "..."}},
    .outputs = {{"drawn", SHOAL_INT32, "..."}},
    .cpu = run,
    .cuda = run,
    .constants = {{"weights", SHOAL_FLOAT32, "choices"}},
    .set_up = set_up,
    .has_kernels = true,
};

#endif
