// Cartpole: balance one to three poles on a cart, or swing them up first. Reference:
// dm_control.suite.cartpole.

#include "envs/dm_control/suite.h"

enum { FIRST_POLE = 2 };  // its body id, after the world and the cart

static void draw_velocities(sim* s) {
  for (size_t i = 0; i < s->nv; i++) s->a.qvel[i] = 0.01 * normal(s);
}

static void start_upright(sim* s) {
  s->a.qpos[0] = uniform(s, -0.1, 0.1);
  for (size_t i = 1; i < s->nq; i++) s->a.qpos[i] = uniform(s, -0.034, 0.034);
  draw_velocities(s);
}

static void start_hanging(sim* s) {
  s->a.qpos[0] = 0.01 * normal(s);
  s->a.qpos[1] = PI + 0.01 * normal(s);
  for (size_t i = 2; i < s->nq; i++) s->a.qpos[i] = 0.1 * normal(s);
  draw_velocities(s);
}

// Returns a pole's rotation matrix.
static const double* pole(const sim* s, size_t index) {
  return derived(s, xmat) + 9 * (FIRST_POLE + index);
}

static void observe(sim* s) {
  put_vector(s, "position", s->a.qpos, 1);
  for (size_t i = 0; i + 1 < s->nv; i++)
    add_range(s, (double[]){pole(s, i)[ZZ], pole(s, i)[XZ]}, 0, 2);
  put_vector(s, "velocity", s->a.qvel, s->nv);
}

static void report_sparse(sim* s) {
  observe(s);
  s->reward = fabs(s->a.qpos[0]) <= 0.25 && pole(s, 0)[ZZ] >= 0.995 && pole(s, 0)[ZZ] <= 1;
}

static void report(sim* s) {
  observe(s);
  double upright = 0;
  double fastest = 0;
  for (size_t i = 0; i + 1 < s->nv; i++) {
    upright += (pole(s, i)[ZZ] + 1) / 2 / (double)(s->nv - 1);
    fastest = fmax(fastest, fabs(s->a.qvel[1 + i]));
  }
  double slow = (1 + gaussian(fastest / 5)) / 2;
  double central = (1 + gaussian(fabs(s->a.qpos[0]) / 2)) / 2;
  s->reward = upright * small_control(s->a.ctrl, s->nu) * slow * central;
}

const suite_task shoal_suite_cartpole[] = {
    {"CartpoleBalance-v1", "cartpole balance", {start_upright, report}},
    {"CartpoleBalanceSparse-v1", "cartpole balance_sparse", {start_upright, report_sparse}},
    {"CartpoleSwingup-v1", "cartpole swingup", {start_hanging, report}},
    {"CartpoleSwingupSparse-v1", "cartpole swingup_sparse", {start_hanging, report_sparse}},
    {"CartpoleTwoPoles-v1", "cartpole two_poles", {start_hanging, report}},
    {"CartpoleThreePoles-v1", "cartpole three_poles", {start_hanging, report}},
    {NULL}};
