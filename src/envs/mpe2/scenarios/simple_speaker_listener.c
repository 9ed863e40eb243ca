// simple_speaker_listener: a speaker, who cannot move, knows the landmark that a silent listener is
// to reach.

#include "envs/mpe2/outline.h"

enum { GOAL = MPE2_OWN_PARTS };
enum { SPEAKER, LISTENER, FIRST_LANDMARK };
enum { NUM_LANDMARKS = 3 };

static void build(mpe2_model* model, const shoal_option* options) {
  (void)options;
  mpe2_add_agents(model, "speaker", 1,
                  (mpe2_body){.size = 0.075, .is_fixed = true, .speaks = true});
  mpe2_add_agents(model, "listener", 1, (mpe2_body){.size = 0.075});
  mpe2_add_landmarks(model, NUM_LANDMARKS, (mpe2_body){.size = 0.04});
  mpe2_add_part(model, GOAL, (shoal_field){"goal", SHOAL_INT32, .choices = NUM_LANDMARKS});
  model->message_length = 3;
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_draw_choice(world, GOAL, 0, NUM_LANDMARKS, random);
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static int goal_of(const mpe2_world* world) {
  return mpe2_choice(world, GOAL, 0, NUM_LANDMARKS);
}

static double shared_reward(const mpe2_world* world) {
  return -mpe2_squared_distance(world, LISTENER, FIRST_LANDMARK + goal_of(world));
}

static bool reward(const mpe2_world* world, double* rewards) {
  rewards[SPEAKER] = rewards[LISTENER] = shared_reward(world);
  return false;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  if (agent == SPEAKER) return mpe2_put_colour(out, goal_of(world), 0.65F, 0.15F);
  mpe2_slots slots;
  out = mpe2_put_velocity(out, world, agent);
  out = mpe2_put_landmarks(out, world, agent, &slots);
  return mpe2_put_message(out, world, SPEAKER);
}

static void benchmark(const mpe2_world* world, int agent, double* out) {
  (void)agent;
  *out = shared_reward(world);
}

static const mpe2_scenario scenario = {build, reset, reward, observe, benchmark};

MPE2_ENV(scenario, MPE2_COMMON_OPTIONS);
