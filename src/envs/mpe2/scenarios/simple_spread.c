// simple_spread: N agents are to cover N landmarks without colliding. With a curriculum, collisions
// cost nothing in stage 0.

#include "envs/mpe2/outline.h"

enum { STAGE = MPE2_OWN_PARTS };
enum { NUM_STAGES = 2 };

typedef struct coverage {
  double distance;  // the sum, over the landmarks, of that to the nearest agent
  int occupied;     // how many have an agent within 0.1
} coverage;

static void build(mpe2_model* model, const shoal_option* options) {
  int count = mpe2_whole_option(options, "N");
  mpe2_add_agents(model, "agent", count, (mpe2_body){.size = 0.15, .collides = true});
  mpe2_add_landmarks(model, count, (mpe2_body){0});
  mpe2_add_part(model, STAGE,
                (shoal_field){"curriculum_stage", SHOAL_INT32, .choices = NUM_STAGES});
  model->benchmark_shape[0] = 4;
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 1, random);
}

static coverage measure_coverage(const mpe2_world* world) {
  const mpe2_model* model = world->model;
  coverage all = {0};
  for (int landmark = model->landmarks.first; landmark < model->landmarks.end; landmark++) {
    double distance = mpe2_nearest(world, landmark, model->agents);
    all.distance += distance;
    all.occupied += distance < 0.1;
  }
  return all;
}

static bool reward(const mpe2_world* world, double* rewards) {
  const mpe2_model* model = world->model;
  coverage all = measure_coverage(world);
  bool fines = !model->has_curriculum || mpe2_choice(world, STAGE, 0, NUM_STAGES) == 1;
  for (int agent = 0; agent < model->agents.end; agent++) {
    int collisions = fines ? mpe2_count_touching(world, agent, model->agents) : 0;
    rewards[agent] = mpe2_blend(world, -all.distance, -collisions);
  }
  return all.occupied == mpe2_count(model->landmarks);
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  out = mpe2_put_motion(out, world, agent);
  out = mpe2_put_landmarks(out, world, agent, &slots);
  out = mpe2_put_others(out, world, agent, &slots);

  // each other agent has room for a message, although none speaks
  for (int i = 0; i < slots.count; i++) out = mpe2_put_vector(out, (mpe2_vector){0});
  return out;
}

static void benchmark(const mpe2_world* world, int agent, double* out) {
  coverage all = measure_coverage(world);
  int collisions = mpe2_count_touching(world, agent, world->model->agents);
  out[0] = -all.distance - collisions;
  out[1] = collisions;
  out[2] = all.distance;
  out[3] = all.occupied;
}

static const mpe2_scenario scenario = {build, reset, reward, observe, benchmark};

MPE2_ENV(scenario, MPE2_COUNT("N", 3, 1), MPE2_LOCAL_RATIO, MPE2_COMMON_OPTIONS,
         MPE2_FLAG("curriculum", 0), MPE2_FLAG("terminate_on_success", 0), MPE2_SIGHT_OPTIONS);
