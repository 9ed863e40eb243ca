// Hopper: stand on one leg, or hop at the speed of the setting.

#include "envs/dm_control/suite.h"

static void report(sim* s) {
  put_state(s, 1);
  put_touch(s, (const char*[]){"touch_toe", "touch_heel", NULL});

  double height = s->a.xipos[3 * body(s, "torso") + Z] - s->a.xipos[3 * body(s, "foot") + Z];
  double wanted = task_of(s)->setting;
  double merit = wanted > 0 ? linear(below(velocity_of(s, "torso")[X], wanted, wanted / 2), 0.5)
                            : small_control(s->a.ctrl, s->nu);
  s->reward = height >= 0.6 && height <= 2 ? merit : 0;
}

const suite_task shoal_suite_hopper[] = {
    {"HopperStand-v1", "hopper stand", {shoal_suite_scramble, report}, POSES, .has_touch = true},
    {"HopperHop-v1", "hopper hop", {shoal_suite_scramble, report}, SPEEDS, 2, .has_touch = true},
    {NULL}};
