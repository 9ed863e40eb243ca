// Acrobot: swing a two-link arm up to a target. `variant` is true for the sparse reward. Reference:
// dm_control.suite.acrobot.

#include "envs/dm_control/suite.h"

static void start(sim* s) {
  *qpos(s, "shoulder") = uniform(s, -PI, PI);
  *qpos(s, "elbow") = uniform(s, -PI, PI);
}

static void report(sim* s) {
  const double* upper = xmat(s, "upper_arm");
  const double* lower = xmat(s, "lower_arm");
  put_vector(s, "orientations", (double[]){upper[XZ], lower[XZ], upper[ZZ], lower[ZZ]}, 4);
  put_vector(s, "velocity", s->a.qvel, s->nv);

  double margins = margins_outside(distance(s, site_xpos(s, "target"), site_xpos(s, "tip"), 3), 0,
                                   *site_size(s, "target"), 1);
  s->reward = task_of(s)->variant ? margins == 0 : gaussian(margins);
}

const suite_task shoal_suite_acrobot[] = {
    {"AcrobotSwingup-v1", "acrobot swingup", {start, report}},
    {"AcrobotSwingupSparse-v1", "acrobot swingup_sparse", {start, report}, .variant = true},
    {NULL}};
