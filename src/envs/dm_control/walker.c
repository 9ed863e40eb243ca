// Walker: stand on two legs in a plane, or go forwards at the speed of the setting.

#include "envs/dm_control/suite.h"

static void report(sim* s) {
  double height = body_xpos(s, "torso")[Z];
  begin_vector(s, "orientations");
  for (size_t i = 9; i < s->mj->of.xmat.count; i += 9)
    add_range(s, (double[]){s->a.xmat[i + XX], s->a.xmat[i + XZ]}, 0, 2);
  put_scalar(s, "height", height);
  put_vector(s, "velocity", s->a.qvel, s->nv);

  s->reward = (3 * gaussian(below(height, 1.2, 0.6)) + (1 + xmat(s, "torso")[ZZ]) / 2) / 4;
  double wanted = task_of(s)->setting;
  if (wanted > 0)
    s->reward *= (5 * linear(below(velocity_of(s, "torso")[X], wanted, wanted / 2), 0.5) + 1) / 6;
}

const suite_task shoal_suite_walker[] = {
    {"WalkerStand-v1", "walker stand", {shoal_suite_scramble, report}, POSES},
    {"WalkerWalk-v1", "walker walk", {shoal_suite_scramble, report}, SPEEDS, 1},
    {"WalkerRun-v1", "walker run", {shoal_suite_scramble, report}, SPEEDS, 8},
    {NULL}};
