// Point mass: move a mass to the middle of a square. In the hard task, each control pushes in a
// random direction. Reference: dm_control.suite.point_mass.

#include "envs/dm_control/suite.h"

// Also draws the two controls' directions, which are the tendons' coefficients in wrap_prm. They
// must not be nearly parallel.
static void start_hard(sim* s) {
  shoal_suite_randomize_joints(s);
  if (s->mj->extents.wrap_prm.count < 4) shoal_mujoco_fail("the model needs two tendons");
  double* directions = s->a.wrap_prm;
  draw_direction(s, directions, 2);
  int tries = 0;
  do {
    count_try(&tries);
    draw_direction(s, directions + 2, 2);
  } while (fabs(dot(s, directions, directions + 2, 2)) > 0.9);
}

static void report(sim* s) {
  put_state(s, 0);
  double radius = *geom_size(s, "target");
  double gap = distance(s, geom_xpos(s, "target"), geom_xpos(s, "pointmass"), 3);
  s->reward = gaussian(margins_outside(gap, 0, radius, radius)) * small_control(s->a.ctrl, s->nu);
}

const suite_task shoal_suite_point_mass[] = {
    {"PointMassEasy-v1", "point_mass easy", {shoal_suite_randomize_joints, report}},
    {"PointMassHard-v1", "point_mass hard", {start_hard, report, {"wrap_prm"}}},
    {NULL}};
