// Point mass: reach the middle of a square. In the hard task, each control pushes a random way.

#include "envs/dm_control/suite.h"

static void start_hard(sim* s) {
  shoal_suite_scramble(s);
  if (s->mj->of.wrap_prm.count < 4) shoal_mujoco_give_up("the model needs two tendons");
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
  s->reward = gaussian(beyond(gap, 0, radius, radius)) * small_control(s->a.ctrl, s->nu);
}

const suite_task shoal_suite_point_mass[] = {
    {"PointMassEasy-v1", "point_mass easy", {shoal_suite_scramble, report}, POSES},
    {"PointMassHard-v1", "point_mass hard", {start_hard, report, {"wrap_prm"}}, POSES},
    {NULL}};
