// InvertedDoublePendulum: balance two poles, joined end to end, on a cart. Reference: Gymnasium's
// InvertedDoublePendulumEnv.

#include "envs/mujoco/gymnasium.h"

enum {
  HEALTHY_REWARD = OWN_OPTIONS,
  NOISE_SCALE,
  LEAST_HEIGHT,
  OBS_RANGE,
  NUM_CONSTRAINTS,
  REWARD_IF_UP
};
#define OPTIONS(version)                                                                  \
  GYMNASIUM_OPTIONS(version, 5), WEIGHT("healthy_reward", 10), NOISE(0.1),                \
      ENVPOOL_OPTION("healthy_z_max", 1), ENVPOOL_RANGE("observation_range", -10, 10),    \
      ENVPOOL_OPTION("constraint_obs_dim", NAN, 0, 3, .whole = true, .takes_none = true), \
      ENVPOOL_FLAG("reward_if_not_terminated", (version) == 5)

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), true);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 3, 3);
  if (!s->mj->extents.site_xpos.count) shoal_mujoco_fail("this task needs a site at the tip");
  const double* qvel = s->a.qvel;
  begin_vector(s, "obs");
  add(s, s->a.qpos[0]);
  for (size_t i = 1; i < s->nq; i++) add(s, sin(s->a.qpos[i]));
  for (size_t i = 1; i < s->nq; i++) add(s, cos(s->a.qpos[i]));
  for (size_t i = 0; i < s->nv; i++) add(s, clip_to(s, OBS_RANGE, qvel[i]));
  size_t num_constraints = is_v5(s) ? 1 : s->nv;
  if (!isnan(option(s, NUM_CONSTRAINTS))) num_constraints = (size_t)option(s, NUM_CONSTRAINTS);
  for (size_t i = 0; i < num_constraints; i++)
    add(s, clip_to(s, OBS_RANGE, derived(s, qfrc_constraint)[i]));

  // the first site is the upper pole's tip
  double x = derived(s, site_xpos)[0];
  double height = derived(s, site_xpos)[2];
  s->terminated = height <= option(s, LEAST_HEIGHT);
  double survival = !(s->terminated && flag(s, REWARD_IF_UP)) * param(s, HEALTHY_REWARD);
  double distance_penalty = 0.01 * squared(x) + squared(height - 2);
  double velocity_penalty = 1e-3 * squared(qvel[1]) + 5e-3 * squared(qvel[2]);
  s->reward = survival - distance_penalty - velocity_penalty;

  if (!has_v5_info(s)) return;
  put_term(s, "reward_survive", SHOAL_FLOAT64, HEALTHY_REWARD, isnan(height) ? NAN : survival);
  put_info(s, "distance_penalty", -distance_penalty);
  put_info(s, "velocity_penalty", -velocity_penalty);
}

GYMNASIUM_TASK(shoal_inverted_double_pendulum, OPTIONS, start, report)
