// simple_adversary: N agents know which of N landmarks is the goal. One of them is to be near it,
// and the adversary, who does not know, far from it.

#include "envs/mpe2/outline.h"

enum { GOAL = MPE2_OWN_PARTS };
enum { ADVERSARY };
enum { TEAM };  // a group

static void build(mpe2_model* model, const shoal_option* options) {
  int count = mpe2_whole_option(options, "N");
  mpe2_add_agents(model, "adversary", 1, (mpe2_body){.size = 0.15});
  model->groups[TEAM] = mpe2_add_agents(model, "agent", count, (mpe2_body){.size = 0.15});
  mpe2_add_landmarks(model, count, (mpe2_body){.size = 0.08});
  mpe2_add_part(model, GOAL, (shoal_field){"goal", SHOAL_INT32, .choices = count});
  model->benchmark_shape[0] = count + 1;
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_draw_choice(world, GOAL, 0, mpe2_count(world->model->landmarks), random);
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static int goal_of(const mpe2_world* world) {
  mpe2_group landmarks = world->model->landmarks;
  return landmarks.first + mpe2_choice(world, GOAL, 0, mpe2_count(landmarks));
}

static bool reward(const mpe2_world* world, double* rewards) {
  mpe2_group team = world->model->groups[TEAM];
  double adversary_distance = mpe2_distance(world, ADVERSARY, goal_of(world));
  double lead = adversary_distance - mpe2_nearest(world, goal_of(world), team);
  rewards[ADVERSARY] = -adversary_distance;
  for (int agent = team.first; agent < team.end; agent++) rewards[agent] = lead;
  return false;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  if (agent != ADVERSARY) out = mpe2_put_offset(out, world, agent, goal_of(world));
  out = mpe2_put_landmarks(out, world, agent, &slots);
  return mpe2_put_others(out, world, agent, &slots);
}

static void benchmark(const mpe2_world* world, int agent, double* out) {
  mpe2_group landmarks = world->model->landmarks;
  for (int i = landmarks.first; agent != ADVERSARY && i < landmarks.end; i++) {
    *out++ = mpe2_squared_distance(world, agent, i);
  }
  *out = mpe2_squared_distance(world, agent, goal_of(world));
}

static const mpe2_scenario scenario = {build, reset, reward, observe, benchmark};

MPE2_ENV(scenario, MPE2_COUNT("N", 2, 1), MPE2_COMMON_OPTIONS, MPE2_SIGHT_OPTIONS);
