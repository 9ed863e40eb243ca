// InvertedPendulum: balance a pole on a cart. Reference: Gymnasium's InvertedPendulumEnv.

#include "envs/mujoco/gymnasium.h"

enum { NOISE_SCALE = OWN_OPTIONS, ANGLE_RANGE, REWARD_IF_UP };
#define OPTIONS(version)                                                                   \
  GYMNASIUM_OPTIONS(version, 2), NOISE(0.01), ENVPOOL_RANGE("healthy_z_range", -0.2, 0.2), \
      ENVPOOL_FLAG("reward_if_not_terminated", (version) == 5)

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), false);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 2, 2);
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  double angle = s->a.qpos[1];
  s->terminated = angle < s->options[ANGLE_RANGE].number || angle > s->options[ANGLE_RANGE].second;
  s->reward = !(s->terminated && flag(s, REWARD_IF_UP));
  if (has_v5_info(s)) put_step_info(s, "reward_survive", SHOAL_INT64, s->reward);
}

GYMNASIUM_TASK(shoal_inverted_pendulum, OPTIONS, start, report)
