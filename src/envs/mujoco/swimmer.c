// Swimmer: a chain that wriggles through a fluid. Reference: Gymnasium's SwimmerEnv.

#include "envs/mujoco/gymnasium.h"

enum { FORWARD_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT, NOISE_SCALE, HIDES_POSITION };
#define OPTIONS(version)                                                                   \
  GYMNASIUM_OPTIONS(version, 4), {"forward_reward_weight", 1}, {"ctrl_cost_weight", 1e-4}, \
      NOISE(0.1), EXCLUDES_POSITIONS

static void start(sim* s) {
  shoal_gymnasium_shake(s, option(s, NOISE_SCALE), false);
}

static void report(sim* s) {
  shoal_gymnasium_require(s, 2, 2);
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, HIDES_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  double x_speed = speed_of(s, 0, s->a.qpos[0]);
  double forward = option(s, FORWARD_WEIGHT) * x_speed;
  double effort = shoal_gymnasium_effort(s, option(s, CONTROL_WEIGHT));
  s->reward = forward - effort;

  put_info(s, has_new_info(s) ? "reward_forward" : "reward_fwd", forward);
  put_effort_info(s, "reward_ctrl", -effort);
  put_travel_info(s, s->a.qpos, x_speed, speed_of(s, 1, s->a.qpos[1]));
  if (!is_v5(s) && !s->for_envpool) put_info(s, "forward_reward", forward);
}

GYMNASIUM_TASK(shoal_swimmer, OPTIONS, start, report)
