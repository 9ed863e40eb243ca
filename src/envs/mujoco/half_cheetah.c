// HalfCheetah: make a planar two-legged robot run along x. Reference: Gymnasium's HalfCheetahEnv.

#include "envs/mujoco/gymnasium.h"

enum { FORWARD_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT, NOISE_SCALE, EXCLUDE_POSITION };
#define OPTIONS(version)                                             \
  GYMNASIUM_OPTIONS(version, 5), WEIGHT("forward_reward_weight", 1), \
      WEIGHT("ctrl_cost_weight", 0.1), NOISE(0.1), EXCLUDE_POSITION_OPTION

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), true);
}

static void report(sim* s) {
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, EXCLUDE_POSITION), s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  double velocity = track_velocity(s, 0, s->a.qpos[0]);
  double forward = param(s, FORWARD_WEIGHT) * velocity;
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = forward - control_cost;

  put_info(s, has_v5_info(s) ? "reward_forward" : "reward_run", forward);
  put_control_info(s, CONTROL_WEIGHT);
  put_position_info(s, "x_position", s->a.qpos[0]);
  put_x_velocity(s, velocity);
}

GYMNASIUM_TASK(shoal_half_cheetah, OPTIONS, start, report)
