// simple: one agent is to reach one landmark.

#include "envs/mpe2/outline.h"

enum { AGENT, LANDMARK };

static void build(mpe2_model* model, const shoal_option* options) {
  (void)options;
  mpe2_add_agents(model, "agent", 1, (mpe2_body){0});
  mpe2_add_landmarks(model, 1, (mpe2_body){0});
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static bool reward(const mpe2_world* world, double* rewards) {
  rewards[AGENT] = -mpe2_squared_distance(world, AGENT, LANDMARK);
  return false;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  out = mpe2_put_velocity(out, world, agent);
  return mpe2_put_offset(out, world, agent, LANDMARK);
}

static const mpe2_scenario scenario = {build, reset, reward, observe};

MPE2_ENV(scenario, MPE2_COMMON_OPTIONS);
