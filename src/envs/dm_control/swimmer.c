// Swimmer: bring the nose of a chain of links to a target.

#include "envs/dm_control/suite.h"

enum { FIRST_LINK_SENSOR = 12 };  // from there on, each link has a speed and a spin

static void start(sim* s) {
  shoal_suite_scramble(s);
  double reach = uniform(s, 0, 1) < 0.2 ? 0.3 : 2;
  double* target = s->a.geom_pos + 3 * geom(s, "target");
  double* light = s->a.light_pos + 3 * id_of(s, s->mj->OBJ_LIGHT, "target_light");
  for (int axis = X; axis <= Y; axis++) light[axis] = target[axis] = uniform(s, -reach, reach);
}

static void report(sim* s) {
  vector target = in_frame(minus(geom_xpos(s, "target"), geom_xpos(s, "nose")), xmat(s, "head"));
  put_vector(s, "joints", s->a.qpos + 3, s->nq - 3);
  put_vector(s, "to_target", target.at, 2);
  begin_vector(s, "body_velocities");
  for (size_t i = FIRST_LINK_SENSOR; i + 6 <= s->mj->of.sensordata.count; i += 6) {
    const double* link = s->a.sensordata + i;
    add_range(s, (double[]){link[X], link[Y], link[3 + Z]}, 0, 3);
  }
  double radius = *geom_size(s, "target");
  s->reward = long_tail(beyond(norm(s, target.at, 2), 0, radius, 5 * radius));
}

#define DOES {start, report, {"geom_pos", "light_pos"}}, SENSORS

const suite_task shoal_suite_swimmer[] = {{"SwimmerSwimmer6-v1", "swimmer swimmer6", DOES},
                                          {"SwimmerSwimmer15-v1", "swimmer swimmer15", DOES},
                                          {NULL}};
