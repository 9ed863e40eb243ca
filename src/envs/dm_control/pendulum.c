// Pendulum: swing a pole up to within eight degrees of the vertical. Reference:
// dm_control.suite.pendulum.

#include "envs/dm_control/suite.h"

static void start(sim* s) {
  *qpos(s, "hinge") = uniform(s, -PI, PI);
}

static void report(sim* s) {
  const double* pole = xmat(s, "pole");
  put_vector(s, "orientation", (double[]){pole[ZZ], pole[XZ]}, 2);
  put_vector(s, "velocity", s->a.qvel, s->nv);
  s->reward = pole[ZZ] >= cos(8 * (PI / 180)) && pole[ZZ] <= 1;
}

const suite_task shoal_suite_pendulum[] = {
    {"PendulumSwingup-v1", "pendulum swingup", {start, report}}, {NULL}};
