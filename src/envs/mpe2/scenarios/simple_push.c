// simple_push: an agent is to reach the one of two landmarks that has its colour. The adversary,
// who sees no colours, is to be nearer to that one, and can push.

#include "envs/mpe2/outline.h"

enum { GOAL = MPE2_OWN_PARTS };
enum { ADVERSARY, AGENT, FIRST_LANDMARK };
enum { NUM_LANDMARKS = 2 };

static void build(mpe2_model* model, const shoal_option* options) {
  (void)options;
  mpe2_add_agents(model, "adversary", 1, (mpe2_body){.collides = true});
  mpe2_add_agents(model, "agent", 1, (mpe2_body){.collides = true});
  mpe2_add_landmarks(model, NUM_LANDMARKS, (mpe2_body){0});
  mpe2_add_part(model, GOAL, (shoal_field){"goal", SHOAL_INT32, .choices = NUM_LANDMARKS});
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_draw_choice(world, GOAL, 0, NUM_LANDMARKS, random);
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static int goal_of(const mpe2_world* world) {
  return FIRST_LANDMARK + mpe2_choice(world, GOAL, 0, NUM_LANDMARKS);
}

static bool reward(const mpe2_world* world, double* rewards) {
  double distance = mpe2_distance(world, AGENT, goal_of(world));
  rewards[ADVERSARY] = distance - mpe2_distance(world, ADVERSARY, goal_of(world));
  rewards[AGENT] = -distance;
  return false;
}

// Returns a landmark's bright channel: green for the first, and blue for the second.
static int channel_of(int landmark) {
  return 1 + landmark - FIRST_LANDMARK;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  out = mpe2_put_velocity(out, world, agent);
  if (agent == AGENT) {
    out = mpe2_put_offset(out, world, agent, goal_of(world));
    out = mpe2_put_colour(out, channel_of(goal_of(world)), 0.75F, 0.25F);
  }
  out = mpe2_put_landmarks(out, world, agent, &slots);
  for (int slot = 0; agent == AGENT && slot < slots.count; slot++) {
    int landmark = slots.entities[slot];
    out = landmark == MPE2_NOBODY ? mpe2_put_colour(out, 0, 0, 0)
                                  : mpe2_put_colour(out, channel_of(landmark), 0.9F, 0.1F);
  }
  return mpe2_put_others(out, world, agent, &slots);
}

static const mpe2_scenario scenario = {build, reset, reward, observe};

MPE2_ENV(scenario, MPE2_COMMON_OPTIONS, MPE2_SIGHT_OPTIONS);
