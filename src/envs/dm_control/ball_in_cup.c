// Ball in cup: swing a ball on a string into a cup. Reference: dm_control.suite.ball_in_cup.

#include "envs/dm_control/suite.h"

static void start(sim* s) {
  int tries = 0;
  do {
    *qpos(s, "ball_x") = uniform(s, -0.2, 0.2);
    *qpos(s, "ball_z") = uniform(s, 0.2, 0.5);
  } while (has_contacts(s, &tries));
}

static void report(sim* s) {
  put_state(s, 0);
  vector to_target = minus(site_xpos(s, "target"), body_xpos(s, "ball"));
  const double* cup = site_size(s, "target");
  double ball = *geom_size(s, "ball");
  s->reward = fabs(to_target.at[X]) < cup[X] - ball && fabs(to_target.at[Z]) < cup[Z] - ball;
}

const suite_task shoal_suite_ball_in_cup[] = {
    {"BallInCupCatch-v1", "ball_in_cup catch", {start, report}}, {NULL}};
