// Reacher: touch a target, whose radius is the setting, with a two-link arm.

#include "envs/dm_control/suite.h"

static void start(sim* s) {
  *geom_size(s, "target") = task_of(s)->setting;
  shoal_suite_scramble(s);
  double angle = uniform(s, 0, 2 * PI);
  double radius = uniform(s, 0.05, 0.2);
  double* target = s->a.geom_pos + 3 * geom(s, "target");
  target[X] = radius * sin(angle);
  target[Y] = radius * cos(angle);
}

static void report(sim* s) {
  vector miss = minus(geom_xpos(s, "target"), geom_xpos(s, "finger"));
  put_vector(s, "position", s->a.qpos, s->nq);
  put_vector(s, "to_target", miss.at, 2);
  put_vector(s, "velocity", s->a.qvel, s->nv);
  s->reward = norm(s, miss.at, 2) <= *geom_size(s, "target") + *geom_size(s, "finger");
}

#define DOES {start, report, {"geom_size", "geom_pos"}}, POSES

const suite_task shoal_suite_reacher[] = {{"ReacherEasy-v1", "reacher easy", DOES, 0.05},
                                          {"ReacherHard-v1", "reacher hard", DOES, 0.015},
                                          {NULL}};
