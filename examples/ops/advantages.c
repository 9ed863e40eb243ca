// Generalised advantage estimation: a stateless op with a gradient, for the CPU and for CUDA.

#include <shoal/op.h>

typedef struct rollout {
  const float* discounts;  // 0 where an episode ended
  size_t time;
  size_t envs;
  float gamma;
  float decay;
} rollout;

// Computes the advantages of one column, which is one env in one rollout of the batch.
static void estimate(rollout r, const float* rewards, const float* values, float* advantages,
                     size_t column) {
  size_t first = column / r.envs * r.time * r.envs + column % r.envs;
  values += column / r.envs * r.envs;  // each rollout has one more row of values than of rewards
  float advantage = 0;
  for (size_t t = r.time; t-- > 0;) {
    size_t i = first + t * r.envs;
    float discount = r.gamma * r.discounts[i];
    float td_error = rewards[i] + discount * values[i + r.envs] - values[i];
    advantage = advantages[i] = td_error + discount * r.decay * advantage;
  }
}

// The backward pass of `estimate`, for one column: from the advantages' cotangents to the inputs'.
static void pull_back(rollout r, const float* d_advantages, float* d_rewards, float* d_values,
                      size_t column) {
  size_t first = column / r.envs * r.time * r.envs + column % r.envs;
  d_values += column / r.envs * r.envs;
  float carried = 0;
  for (size_t t = 0; t < r.time; t++) {
    size_t i = first + t * r.envs;
    d_rewards[i] = d_advantages[i] + r.decay * carried;
    d_values[i] = carried - d_rewards[i];
    carried = r.gamma * r.discounts[i] * d_rewards[i];
  }
  d_values[first + r.time * r.envs] = carried;
}

#ifdef __CUDACC__

extern "C" __global__ void forward(rollout r, size_t columns, const float* rewards,
                                   const float* values, float* advantages) {
  size_t column = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (column < columns) estimate(r, rewards, values, advantages, column);
}

extern "C" __global__ void backward(rollout r, size_t columns, const float* d_advantages,
                                    float* d_rewards, float* d_values) {
  size_t column = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (column < columns) pull_back(r, d_advantages, d_rewards, d_values, column);
}

#else

static rollout describe(const shoal_op_call* call, const float* discounts) {
  return (rollout){discounts, shoal_op_size(call, "time"), shoal_op_size(call, "envs"),
                   (float)call->attributes[0].number, (float)call->attributes[1].number};
}

static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  rollout r = describe(call, call->inputs[2].data);
  size_t columns = call->batch * r.envs;
  const float* rewards = call->inputs[0].data;
  const float* values = call->inputs[1].data;
  float* advantages = call->outputs[0].data;
  if (call->is_cuda) {
    shoal_launch launch = {
        "forward", {(columns + 127) / 128}, {128}, {&r, &columns, &rewards, &values, &advantages}};
    return shoal_op_launch(call, &launch, error);
  }
  for (size_t column = 0; column < columns; column++)
    estimate(r, rewards, values, advantages, column);
  return SHOAL_OK;
}

static shoal_status run_gradient(const shoal_op_call* call, shoal_error* error) {
  rollout r = describe(call, call->inputs[0].data);
  size_t columns = call->batch * r.envs;
  const float* d_advantages = call->inputs[1].data;
  float* d_rewards = call->outputs[0].data;
  float* d_values = call->outputs[1].data;
  if (call->is_cuda) {
    shoal_launch launch = {"backward",
                           {(columns + 127) / 128},
                           {128},
                           {&r, &columns, &d_advantages, &d_rewards, &d_values}};
    return shoal_op_launch(call, &launch, error);
  }
  for (size_t column = 0; column < columns; column++)
    pull_back(r, d_advantages, d_rewards, d_values, column);
  return SHOAL_OK;
}

#define STEPS SHOAL_FLOAT32, "... time envs"
#define STATES SHOAL_FLOAT32, "... time+1 envs"

static const shoal_op gradient = {
    .name = "advantages_gradient",
    .inputs = {{"discounts", STEPS}, {"d_advantages", STEPS}},
    .outputs = {{"d_rewards", STEPS}, {"d_values", STATES}},
    .attributes = {{"gamma", SHOAL_NUMBER, 0.99}, {"decay", SHOAL_NUMBER, 0.95}},
    .cpu = run_gradient,
    .cuda = run_gradient,
    .is_capturable = true,
};

SHOAL_OP = {
    .name = "advantages",
    .inputs = {{"rewards", STEPS}, {"values", STATES}, {"discounts", STEPS}},
    .outputs = {{"advantages", STEPS}},
    .attributes = {{"gamma", SHOAL_NUMBER, 0.99}, {"decay", SHOAL_NUMBER, 0.95}},
    .cpu = run,
    .cuda = run,
    .gradient = &gradient,
    .has_kernels = true,
    .is_capturable = true,
};

#endif
