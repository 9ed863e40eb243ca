// Swimmer: bring the nose of a chain of links to a target. Reference: dm_control.suite.swimmer.

#include "envs/dm_control/suite.h"

// From this sensor on, each link has a velocimeter and then a gyro.
enum { FIRST_LINK_SENSOR = 4 };

static void start(sim* s) {
  shoal_suite_randomize_joints(s);
  double reach = uniform(s, 0, 1) < 0.2 ? 0.3 : 2;
  double* target = s->a.geom_pos + 3 * geom(s, "target");
  double* light = s->a.light_pos + 3 * id_of(s, s->mj->OBJ_LIGHT, "target_light");
  for (int axis = X; axis <= Y; axis++) light[axis] = target[axis] = uniform(s, -reach, reach);
}

static void report(sim* s) {
  vector target =
      to_local_frame(minus(geom_xpos(s, "target"), geom_xpos(s, "nose")), xmat(s, "head"));
  put_vector(s, "joints", s->a.qpos + 3, s->nq - 3);
  put_vector(s, "to_target", target.at, 2);
  begin_vector(s, "body_velocities");
  for (size_t i = FIRST_LINK_SENSOR; i + 2 <= s->mj->extents.sensor_type.count; i += 2) {
    add_range(s, sensor_at(s, i), X, Y + 1);
    add(s, sensor_at(s, i + 1)[Z]);
  }
  double radius = *geom_size(s, "target");
  s->reward = long_tail(margins_outside(norm(s, target.at, 2), 0, radius, 5 * radius));
}

#define SHARED_FIELDS         \
  {                           \
    start, report, {          \
      "geom_pos", "light_pos" \
    }                         \
  }

const suite_task shoal_suite_swimmer[] = {
    {"SwimmerSwimmer6-v1", "swimmer swimmer6", SHARED_FIELDS},
    {"SwimmerSwimmer15-v1", "swimmer swimmer15", SHARED_FIELDS},
    {NULL}};
