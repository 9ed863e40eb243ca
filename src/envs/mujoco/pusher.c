// Pusher: push a cylinder to a goal with an arm. Reference: Gymnasium's PusherEnv, whose v4 does
// not run on MuJoCo 3.

#include "envs/mujoco/gymnasium.h"

enum { NEAR_WEIGHT = OWN_OPTIONS, DISTANCE_WEIGHT, CONTROL_WEIGHT };
#define OPTIONS(version)                                                                   \
  GYMNASIUM_OPTIONS(version, 5), {"reward_near_weight", 0.5}, {"reward_dist_weight", 1}, { \
    "reward_control_weight", 0.1                                                           \
  }

// Draws the cylinder's position, away from the goal. The last four joints are the slides of the
// cylinder and of the goal.
static void start(sim* s) {
  double* cylinder = s->a.qpos + s->nq - 4;
  int tries = 0;
  do {
    count_try(&tries);
    cylinder[0] = shoal_random_uniform(s->random, -0.3, 0);
    cylinder[1] = shoal_random_uniform(s->random, -0.2, 0.2);
  } while (norm(s, cylinder, 2) <= 0.17);
  cylinder[2] = cylinder[3] = 0;
  shoal_gymnasium_add_velocity_noise(s, 4);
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

  double reward_near = -distance(s, object, tips, 3) * option(s, NEAR_WEIGHT);
  double reward_dist = -distance(s, object, goal, 3) * option(s, DISTANCE_WEIGHT);
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = reward_dist - control_cost + reward_near;
  put_info(s, "reward_dist", reward_dist);
  put_control_info(s, CONTROL_WEIGHT);
  put_info(s, "reward_near", reward_near);
}

GYMNASIUM_OPEN(shoal_pusher, start, report)
GYMNASIUM_VERSION(shoal_pusher, OPTIONS, 5)
