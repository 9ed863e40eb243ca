// Swimmer: make a chain of links swim along x through a viscous fluid. Reference: Gymnasium's
// SwimmerEnv.

#include "envs/mujoco/gymnasium.h"

enum { FORWARD_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT, NOISE_SCALE, EXCLUDE_POSITION };
#define OPTIONS(version)                                             \
  GYMNASIUM_OPTIONS(version, 4), WEIGHT("forward_reward_weight", 1), \
      WEIGHT("ctrl_cost_weight", 1e-4), NOISE(0.1), EXCLUDE_POSITION_OPTION

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), false);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 2, 2);
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, EXCLUDE_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  double x_velocity = track_velocity(s, 0, s->a.qpos[0]);
  double forward = param(s, FORWARD_WEIGHT) * x_velocity;
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = forward - control_cost;

  put_info(s, has_v5_info(s) ? "reward_forward" : "reward_fwd", forward);
  put_control_info(s, CONTROL_WEIGHT);
  put_xy_info(s, s->a.qpos, x_velocity, track_velocity(s, 1, s->a.qpos[1]));
  if (!is_v5(s) && !s->for_envpool) put_info(s, "forward_reward", forward);
}

GYMNASIUM_TASK(shoal_swimmer, OPTIONS, start, report)
