// Pusher: push a cylinder to a goal with an arm. Reference: Gymnasium's PusherEnv, whose v4 does
// not run on MuJoCo 3.

#include "envs/mujoco/gymnasium.h"

enum {
  NEAR_WEIGHT = OWN_OPTIONS,
  DISTANCE_WEIGHT,
  CONTROL_WEIGHT,
  REWARD_AFTER_STEP,
  WEIGHTED_INFO,
  VELOCITY_SCALE,
  X_RANGE,
  Y_RANGE,
  LEAST_DISTANCE
};
#define OPTIONS(version)                                                                    \
  GYMNASIUM_OPTIONS(version, 5), WEIGHT("reward_near_weight", 0.5),                         \
      WEIGHT("reward_dist_weight", 1), WEIGHT("reward_control_weight", 0.1),                \
      ENVPOOL_FLAG("reward_after_step", 1), ENVPOOL_FLAG("weighted_reward_info", 1),        \
      ENVPOOL_SCALE("reset_qvel_scale", 0.005), ENVPOOL_RANGE("cylinder_x_range", -0.3, 0), \
      ENVPOOL_RANGE("cylinder_y_range", -0.2, 0.2), ENVPOOL_OPTION("cylinder_dist_min", 0.17)

// Draws the cylinder's position, away from the goal. The last four joints are the slides of the
// cylinder and of the goal.
static void start(sim* s) {
  double* cylinder = s->a.qpos + s->nq - 4;
  int tries = 0;
  do {
    count_try(&tries);
    for (int i = 0; i < 2; i++) {
      const shoal_option* range = &s->options[X_RANGE + i];
      cylinder[i] = shoal_random_uniform(s->random, range->number, range->second);
    }
  } while (norm(s, cylinder, 2) <= option(s, LEAST_DISTANCE));
  cylinder[2] = cylinder[3] = 0;
  shoal_gymnasium_add_velocity_noise(s, option(s, VELOCITY_SCALE), 4);
}

// Returns the distance to reward: the present one, or the one that memory[slot] has kept from
// before the step.
static double rewarded_distance(sim* s, int slot, double now) {
  if (flag(s, REWARD_AFTER_STEP)) return now;
  double before = s->memory[slot];
  s->memory[slot] = now;
  return before;
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 7, 7);
  const double* tips = body_xpos(s, "tips_arm");
  const double* object = body_xpos(s, "object");
  const double* goal = body_xpos(s, "goal");
  put_vector(s, "obs", s->a.qpos, 7);
  add_range(s, s->a.qvel, 0, 7);
  const double* positions[] = {tips, object, goal};
  for (size_t i = 0; i < 3; i++) {
    recall(s, positions[i], 3);
    add_range(s, positions[i], 0, 3);
  }

  double to_tips = rewarded_distance(s, 0, distance(s, object, tips, 3));
  double to_goal = rewarded_distance(s, 1, distance(s, object, goal, 3));
  double reward_near = -to_tips * param(s, NEAR_WEIGHT);
  double reward_dist = -to_goal * param(s, DISTANCE_WEIGHT);
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = reward_dist - control_cost + reward_near;
  if (flag(s, WEIGHTED_INFO)) {
    put_info(s, "reward_dist", reward_dist);
    put_control_info(s, CONTROL_WEIGHT);
  } else {
    put_info(s, "reward_dist", -to_goal);
    put_info(s, "reward_ctrl", -sum_squares(s->a.ctrl, s->nu));
  }
  put_info(s, "reward_near", reward_near);
}

GYMNASIUM_OPEN(shoal_pusher, start, report)
GYMNASIUM_VERSION(shoal_pusher, OPTIONS, 5)
