// Hopper: stand on one leg, or hop forwards at `parameter` m/s. Reference: dm_control.suite.hopper.

#include "envs/dm_control/suite.h"

static void report(sim* s) {
  put_state(s, 1);
  put_touch(s, (const char*[]){"touch_toe", "touch_heel", NULL});

  double height =
      derived(s, xipos)[3 * body(s, "torso") + Z] - derived(s, xipos)[3 * body(s, "foot") + Z];
  double target_speed = task_of(s)->parameter;
  double score =
      target_speed > 0
          ? linear(margins_below(com_velocity(s, "torso")[X], target_speed, target_speed / 2), 0.5)
          : small_control(s->a.ctrl, s->nu);
  s->reward = height >= 0.6 && height <= 2 ? score : 0;
}

const suite_task shoal_suite_hopper[] = {
    {"HopperStand-v1", "hopper stand", {shoal_suite_randomize_joints, report}},
    {"HopperHop-v1", "hopper hop", {shoal_suite_randomize_joints, report}, 2},
    {NULL}};
