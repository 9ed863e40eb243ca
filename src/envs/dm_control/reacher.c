// Reacher: touch a target, whose radius is `parameter` metres, with a two-link arm. Reference:
// dm_control.suite.reacher.

#include "envs/dm_control/suite.h"

static void start(sim* s) {
  *geom_size(s, "target") = task_of(s)->parameter;
  shoal_suite_randomize_joints(s);
  double angle = uniform(s, 0, 2 * PI);
  double radius = uniform(s, 0.05, 0.2);
  double* target = s->a.geom_pos + 3 * geom(s, "target");
  target[X] = radius * sin(angle);
  target[Y] = radius * cos(angle);
}

static void report(sim* s) {
  vector to_target = minus(geom_xpos(s, "target"), geom_xpos(s, "finger"));
  put_vector(s, "position", s->a.qpos, s->nq);
  put_vector(s, "to_target", to_target.at, 2);
  put_vector(s, "velocity", s->a.qvel, s->nv);
  s->reward = norm(s, to_target.at, 2) <= *geom_size(s, "target") + *geom_size(s, "finger");
}

#define SHARED_FIELDS         \
  {                           \
    start, report, {          \
      "geom_size", "geom_pos" \
    }                         \
  }

const suite_task shoal_suite_reacher[] = {{"ReacherEasy-v1", "reacher easy", SHARED_FIELDS, 0.05},
                                          {"ReacherHard-v1", "reacher hard", SHARED_FIELDS, 0.015},
                                          {NULL}};
