// LQR: bring a chain of masses on springs to rest, at a quadratic cost. Reference:
// dm_control.suite.lqr.

#include "envs/dm_control/suite.h"

// Draws qpos on a sphere of radius sqrt(2). The reference draws each joint's stiffness and damping
// as it builds its model, so the first reset after seeding does that first. The damping is always
// 0, but still consumes a draw.
static void start(sim* s) {
  for (size_t i = 0; s->is_first_episode && i < s->mj->extents.jnt_stiffness.count; i++) {
    s->a.jnt_stiffness[i] = uniform(s, 15, 25);
    uniform(s, 0, 0);
  }
  for (size_t i = 0; i < s->nq; i++) s->a.qpos[i] = normal(s);
  double length = norm(s, s->a.qpos, s->nq);
  for (size_t i = 0; i < s->nq; i++) s->a.qpos[i] = sqrt(2) * s->a.qpos[i] / length;
}

static void report(sim* s) {
  put_state(s, 0);
  double position_squared = dot(s, s->a.qpos, s->a.qpos, s->nq);
  s->reward = 1 - (0.5 * position_squared + 0.5 * dot(s, s->a.ctrl, s->a.ctrl, s->nu) * 0.1);
  s->terminated = sqrt(position_squared + dot(s, s->a.qvel, s->a.qvel, s->nv)) < 1e-6;
}

const suite_task shoal_suite_lqr[] = {
    {"LqrLqr21-v1", "lqr lqr_2_1", {start, report, {"jnt_stiffness"}}, .has_no_time_limit = true},
    {"LqrLqr62-v1", "lqr lqr_6_2", {start, report, {"jnt_stiffness"}}, .has_no_time_limit = true},
    {NULL}};
