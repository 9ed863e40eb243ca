// Walker: make a planar biped stand, or move forwards at `parameter` m/s. Reference:
// dm_control.suite.walker.

#include "envs/dm_control/suite.h"

static void report(sim* s) {
  double height = body_xpos(s, "torso")[Z];
  begin_vector(s, "orientations");
  for (size_t i = 9; i < s->mj->extents.xmat.count; i += 9)
    add_range(s, (double[]){derived(s, xmat)[i + XX], derived(s, xmat)[i + XZ]}, 0, 2);
  put_scalar(s, "height", height);
  put_vector(s, "velocity", s->a.qvel, s->nv);

  s->reward = (3 * gaussian(margins_below(height, 1.2, 0.6)) + (1 + xmat(s, "torso")[ZZ]) / 2) / 4;
  double target_speed = task_of(s)->parameter;
  if (target_speed > 0)
    s->reward *=
        (5 * linear(margins_below(com_velocity(s, "torso")[X], target_speed, target_speed / 2),
                    0.5) +
         1) /
        6;
}

const suite_task shoal_suite_walker[] = {
    {"WalkerStand-v1", "walker stand", {shoal_suite_randomize_joints, report}},
    {"WalkerWalk-v1", "walker walk", {shoal_suite_randomize_joints, report}, 1},
    {"WalkerRun-v1", "walker run", {shoal_suite_randomize_joints, report}, 8},
    {NULL}};
