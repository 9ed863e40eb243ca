// What the two chases share: simple_tag and simple_world_comm. In both, slow adversaries catch
// fast prey by touching them, and the prey are fined for leaving the square from -1 to 1.

#ifndef SHOAL_ENVS_MPE2_CHASE_H_
#define SHOAL_ENVS_MPE2_CHASE_H_

#include "envs/mpe2/exponential.h"
#include "envs/mpe2/outline.h"

// The model's first groups.
enum { MPE2_ADVERSARIES, MPE2_PREY, MPE2_OBSTACLES, MPE2_CHASE_GROUPS };

static inline void mpe2_build_chase(mpe2_model* model, const shoal_option* options,
                                    double prey_size) {
  mpe2_body adversary = {.size = 0.075, .accel = 3, .max_speed = 1, .collides = true};
  mpe2_body prey = {.size = prey_size, .accel = 4, .max_speed = 1.3, .collides = true};
  mpe2_body obstacle = {.size = 0.2, .collides = true};
  model->groups[MPE2_ADVERSARIES] =
      mpe2_add_agents(model, "adversary", mpe2_whole_option(options, "num_adversaries"), adversary);
  model->groups[MPE2_PREY] =
      mpe2_add_agents(model, "agent", mpe2_whole_option(options, "num_good"), prey);
  model->groups[MPE2_OBSTACLES] =
      mpe2_add_landmarks(model, mpe2_whole_option(options, "num_obstacles"), obstacle);
}

static inline bool mpe2_is_prey(const mpe2_world* world, int agent) {
  return mpe2_is_in(world->model->groups[MPE2_PREY], agent);
}

// Returns the fine for one coordinate of a prey's position.
static inline double mpe2_edge_fine(double coordinate) {
  double size = fabs(coordinate);
  if (size < 0.9) return 0;
  if (!(size >= 1)) return (size - 0.9) * 10;  // NaN passes through
  double fine = size < 3 ? mpe2_exp(2 * size - 2) : 10;
  return fine < 10 ? fine : 10;
}

// Writes the velocities of the prey among an agent's slots for the others. Any compact slot may
// hold a prey, and so each of those has room for one.
static inline float* mpe2_put_prey_velocities(float* out, const mpe2_world* world, int agent,
                                              const mpe2_slots* others) {
  for (int slot = 0; slot < others->count; slot++) {
    int owner = slot + (slot >= agent);
    if (!world->model->agent_sight.is_compact && !mpe2_is_prey(world, owner)) continue;
    int other = others->entities[slot];
    out = mpe2_put_velocity(out, world, mpe2_is_prey(world, other) ? other : MPE2_NOBODY);
  }
  return out;
}

// Writes the benchmark data of a chase: how many prey an adversary touches.
static inline void mpe2_count_catches(const mpe2_world* world, int agent, double* out) {
  if (mpe2_is_prey(world, agent)) return;
  *out = mpe2_count_touching(world, agent, world->model->groups[MPE2_PREY]);
}

#endif  // SHOAL_ENVS_MPE2_CHASE_H_
