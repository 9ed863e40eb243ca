// simple_tag: adversaries chase prey among obstacles. With a curriculum, the prey are slower in the
// early stages, and a new stage takes effect at the next reset.

#include "envs/mpe2/chase.h"

enum { STAGE = MPE2_OWN_PARTS, EPISODE_STAGE };
enum { NUM_STAGES = 3 };

static void build(mpe2_model* model, const shoal_option* options) {
  mpe2_build_chase(model, options, 0.05);
  mpe2_add_part(model, STAGE,
                (shoal_field){"curriculum_stage", SHOAL_INT32, .choices = NUM_STAGES});
  mpe2_add_part(model, EPISODE_STAGE, (shoal_field){"episode_stage", SHOAL_INT32, .is_info = true});
}

static void reset(const mpe2_world* world, shoal_random* random) {
  mpe2_scatter(world, world->model->agents, 1, random);
  mpe2_scatter(world, world->model->landmarks, 0.9, random);
  *(int32_t*)mpe2_part(world, EPISODE_STAGE) = mpe2_choice(world, STAGE, 0, NUM_STAGES);
}

static bool reward(const mpe2_world* world, double* rewards) {
  mpe2_group adversaries = world->model->groups[MPE2_ADVERSARIES];
  mpe2_group prey = world->model->groups[MPE2_PREY];
  int all_catches = 0;
  bool are_all_caught = true;
  for (int agent = prey.first; agent < prey.end; agent++) {
    int catches = mpe2_count_touching(world, agent, adversaries);
    mpe2_vector at = world->positions[agent];
    rewards[agent] = -10 * catches - mpe2_edge_fine(at.x) - mpe2_edge_fine(at.y);
    all_catches += catches;
    are_all_caught &= catches > 0;
  }
  for (int agent = 0; agent < adversaries.end; agent++) rewards[agent] = 10 * all_catches;
  return are_all_caught;
}

static float* observe(const mpe2_world* world, int agent, float* out) {
  mpe2_slots slots;
  out = mpe2_put_motion(out, world, agent);
  out = mpe2_put_landmarks(out, world, agent, &slots);
  out = mpe2_put_others(out, world, agent, &slots);
  return mpe2_put_prey_velocities(out, world, agent, &slots);
}

static double pace(const mpe2_world* world, int agent) {
  static const double paces[NUM_STAGES] = {0.5, 0.75, 1};
  if (!world->model->has_curriculum || !mpe2_is_prey(world, agent)) return 1;
  return paces[mpe2_choice(world, EPISODE_STAGE, 0, NUM_STAGES)];
}

static const mpe2_scenario scenario = {build, reset, reward, observe, mpe2_count_catches, pace};

MPE2_ENV(scenario, MPE2_COUNT("num_good", 1, 0), MPE2_COUNT("num_adversaries", 3, 0),
         MPE2_COUNT("num_obstacles", 2, 0), MPE2_COMMON_OPTIONS, MPE2_FLAG("curriculum", 0),
         MPE2_FLAG("terminate_on_success", 0), MPE2_SIGHT_OPTIONS);
