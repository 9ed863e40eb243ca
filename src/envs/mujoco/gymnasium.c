// The helpers that Gymnasium's MuJoCo tasks share.

#include "envs/mujoco/gymnasium.h"

#include "shoal/normal.h"

const sim_family shoal_gymnasium_family = {.has_float32_actions = true};

void shoal_gymnasium_require_size(const sim* s, size_t positions, size_t velocities) {
  if (s->nq >= positions && s->nv >= velocities) return;
  shoal_mujoco_fail(
      "this task needs a model with at least %zu positions and %zu velocities, not %zu and %zu",
      positions, velocities, s->nq, s->nv);
}

void shoal_gymnasium_add_reset_noise(sim* s, double scale, bool is_normal) {
  for (size_t i = 0; i < s->nq; i++) s->a.qpos[i] += shoal_random_uniform(s->random, -scale, scale);
  for (size_t i = 0; i < s->nv; i++) {
    s->a.qvel[i] += is_normal ? scale * shoal_random_normal(s->random)
                              : shoal_random_uniform(s->random, -scale, scale);
  }
}

void shoal_gymnasium_add_velocity_noise(sim* s, double scale, size_t num_at_rest) {
  for (size_t i = 0; i < s->nv; i++) {
    double velocity = shoal_random_uniform(s->random, -scale, scale);
    s->a.qvel[i] = i < s->nv - num_at_rest ? velocity : 0;
  }
}

double shoal_gymnasium_control_product(const sim* s, double weight) {
  if (!s->is_action_float32) return weight * sum_squares(s->a.ctrl, s->nu);
  return (double)(float)weight * sum_clipped_squares32(s->a.ctrl, s->nu, -INFINITY, INFINITY);
}
