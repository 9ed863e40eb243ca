// simple_reference: each of two agents knows the landmark that the other is to reach, and can
// speak.

#include "envs/mpe2/outline.h"

enum { GOALS = MPE2_OWN_PARTS };
enum { NUM_AGENTS = 2, NUM_LANDMARKS = 3 };

static void build(mpe2_model* model, const shoal_option* options) {
  (void)options;
  mpe2_add_agents(model, "agent", NUM_AGENTS, (mpe2_body){.speaks = true});
  mpe2_add_landmarks(model, NUM_LANDMARKS, (mpe2_body){0});
  mpe2_add_part(model, GOALS,
                (shoal_field){"goal", SHOAL_INT32, {NUM_AGENTS}, .choices = NUM_LANDMARKS});
  model->message_length = 10;
}

static void reset(const mpe2_world* world, shoal_random* random) {
  for (int agent = 0; agent < NUM_AGENTS; agent++) {
    mpe2_draw_choice(world, GOALS, agent, NUM_LANDMARKS, random);
  }
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static bool reward(const mpe2_world* world, double* rewards) {
  double own[NUM_AGENTS];
  for (int agent = 0; agent < NUM_AGENTS; agent++) {
    int goal = NUM_AGENTS + mpe2_choice(world, GOALS, agent, NUM_LANDMARKS);
    own[agent] = -mpe2_distance(world, 1 - agent, goal);
  }
  for (int agent = 0; agent < NUM_AGENTS; agent++) {
    rewards[agent] = mpe2_blend(world, (own[0] + own[1]) / 2, own[agent]);
  }
  return false;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  out = mpe2_put_velocity(out, world, agent);
  out = mpe2_put_landmarks(out, world, agent, &slots);
  out = mpe2_put_colour(out, mpe2_choice(world, GOALS, agent, NUM_LANDMARKS), 0.75F, 0.25F);
  return mpe2_put_message(out, world, 1 - agent);
}

static const mpe2_scenario scenario = {build, reset, reward, observe};

MPE2_ENV(scenario, MPE2_LOCAL_RATIO, MPE2_COMMON_OPTIONS);
