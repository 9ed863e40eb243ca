// Reacher: bring a two-jointed arm's tip to a target. Reference: Gymnasium's ReacherEnv.

#include "envs/mujoco/gymnasium.h"

enum { DISTANCE_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT };
#define OPTIONS(version)                                      \
  GYMNASIUM_OPTIONS(version, 2), {"reward_dist_weight", 1}, { \
    "reward_control_weight", 1                                \
  }

// Draws the arm's angles, and a target within 0.2 m of the origin. The last two joints are the
// target's slides.
static void start(sim* s) {
  for (size_t i = 0; i < s->nq; i++) s->a.qpos[i] += shoal_random_uniform(s->random, -0.1, 0.1);
  double* goal = s->a.qpos + s->nq - 2;
  int tries = 0;
  do {
    count_try(&tries);
    for (int i = 0; i < 2; i++) goal[i] = shoal_random_uniform(s->random, -0.2, 0.2);
  } while (norm(s, goal, 2) >= 0.2);
  shoal_gymnasium_add_velocity_noise(s, 2);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 2, 2);
  const double* qpos = s->a.qpos;
  vector to_target = minus(body_xpos(s, "fingertip"), body_xpos(s, "target"));
  put_vector(s, "obs", (double[]){cos(qpos[0]), cos(qpos[1]), sin(qpos[0]), sin(qpos[1])}, 4);
  add_range(s, qpos, 2, s->nq);
  add_range(s, s->a.qvel, 0, 2);
  add_range(s, to_target.at, 0, is_v5(s) ? 2 : 3);

  // v4 rewards the distance before the step, and v5 the distance after it
  double before = s->replay ? NAN : s->memory[0];
  if (!s->replay) s->memory[0] = norm(s, to_target.at, 3);
  double reward_dist = -(is_v5(s) ? s->memory[0] : before) * option(s, DISTANCE_WEIGHT);
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = reward_dist - control_cost;
  put_term(s, "reward_dist", SHOAL_FLOAT64, DISTANCE_WEIGHT, reward_dist);
  put_control_info(s, CONTROL_WEIGHT);
}

GYMNASIUM_TASK(shoal_reacher, OPTIONS, start, report)
