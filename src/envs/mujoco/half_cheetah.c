// HalfCheetah: run forwards in a plane. Reference: Gymnasium's HalfCheetahEnv.

#include "envs/mujoco/gymnasium.h"

enum { FORWARD_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT, NOISE_SCALE, HIDES_POSITION };
#define OPTIONS(version)                                                                  \
  GYMNASIUM_OPTIONS(version, 5), {"forward_reward_weight", 1}, {"ctrl_cost_weight", 0.1}, \
      NOISE(0.1), EXCLUDES_POSITIONS

static void start(sim* s) {
  shoal_gymnasium_shake(s, option(s, NOISE_SCALE), true);
}

static void report(sim* s) {
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, HIDES_POSITION), s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  double speed = speed_of(s, 0, s->a.qpos[0]);
  double forward = option(s, FORWARD_WEIGHT) * speed;
  double effort = shoal_gymnasium_effort(s, option(s, CONTROL_WEIGHT));
  s->reward = forward - effort;

  put_info(s, has_new_info(s) ? "reward_forward" : "reward_run", forward);
  put_effort_info(s, "reward_ctrl", -effort);
  put_place_info(s, "x_position", s->a.qpos[0]);
  put_info(s, "x_velocity", speed);
}

GYMNASIUM_TASK(shoal_half_cheetah, OPTIONS, start, report)
