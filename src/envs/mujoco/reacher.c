// Reacher: bring a two-jointed arm's tip to a target. Reference: Gymnasium's ReacherEnv.

#include "envs/mujoco/gymnasium.h"

enum {
  DISTANCE_WEIGHT = OWN_OPTIONS,
  CONTROL_WEIGHT,
  REWARD_AFTER_STEP,
  INCLUDE_Z,
  POSITION_SCALE,
  VELOCITY_SCALE,
  GOAL_SCALE
};
#define OPTIONS(version)                                                                     \
  GYMNASIUM_OPTIONS(version, 2), WEIGHT("reward_dist_weight", 1),                            \
      WEIGHT("reward_control_weight", 1), ENVPOOL_FLAG("reward_after_step", (version) == 5), \
      ENVPOOL_FLAG("obs_include_z_distance", (version) == 4),                                \
      ENVPOOL_SCALE("reset_qpos_scale", 0.1), ENVPOOL_SCALE("reset_qvel_scale", 0.005),      \
      ENVPOOL_SCALE("reset_goal_scale", 0.2)

// Draws the arm's angles, and a target in a disc about the origin. The last two joints are the
// target's slides.
static void start(sim* s) {
  double scale = option(s, POSITION_SCALE);
  double radius = option(s, GOAL_SCALE);
  for (size_t i = 0; i < s->nq; i++) s->a.qpos[i] += shoal_random_uniform(s->random, -scale, scale);
  double* goal = s->a.qpos + s->nq - 2;
  int tries = 0;
  do {
    count_try(&tries);
    for (int i = 0; i < 2; i++) goal[i] = shoal_random_uniform(s->random, -radius, radius);
  } while (norm(s, goal, 2) >= radius);
  shoal_gymnasium_add_velocity_noise(s, option(s, VELOCITY_SCALE), 2);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 2, 2);
  const double* qpos = s->a.qpos;
  vector to_target = minus(body_xpos(s, "fingertip"), body_xpos(s, "target"));
  put_vector(s, "obs", (double[]){cos(qpos[0]), cos(qpos[1]), sin(qpos[0]), sin(qpos[1])}, 4);
  add_range(s, qpos, 2, s->nq);
  add_range(s, s->a.qvel, 0, 2);
  add_range(s, to_target.at, 0, flag(s, INCLUDE_Z) ? 3 : 2);

  // v4 rewards the distance before the step, and v5 the distance after it
  double before = s->replay ? NAN : s->memory[0];
  if (!s->replay) s->memory[0] = norm(s, to_target.at, 3);
  double reward_dist =
      -(flag(s, REWARD_AFTER_STEP) ? s->memory[0] : before) * param(s, DISTANCE_WEIGHT);
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = reward_dist - control_cost;
  put_term(s, "reward_dist", SHOAL_FLOAT64, DISTANCE_WEIGHT, reward_dist);
  put_control_info(s, CONTROL_WEIGHT);
}

GYMNASIUM_TASK(shoal_reacher, OPTIONS, start, report)
