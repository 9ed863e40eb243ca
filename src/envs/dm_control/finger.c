// Finger: spin a hinged body, or turn its tip to a target whose radius is `parameter` metres.
// Reference: dm_control.suite.finger.

#include "envs/dm_control/suite.h"

static void loosen_hinge(sim* s) {
  s->a.dof_damping[s->a.jnt_dofadr[joint(s, "hinge")]] = 0.03;
}

// Hides the target and the tip's marker, and sets the hinge's damping.
static void start_spin(sim* s) {
  s->a.site_rgba[4 * site(s, "target") + 3] = s->a.site_rgba[4 * site(s, "tip") + 3] = 0;
  loosen_hinge(s);
  shoal_suite_randomize_until_no_contact(s);
}

static void start_turn(sim* s) {
  double angle = uniform(s, -PI, PI);
  const double* hinge = derived(s, xanchor) + 3 * joint(s, "hinge");
  const double* cap = geom_size(s, "cap1");
  double reach = cap[0] + cap[1] + cap[2];
  double* target = s->a.site_pos + 3 * site(s, "target");
  target[X] = hinge[X] + reach * sin(angle);
  target[Z] = hinge[Z] + reach * cos(angle);
  *site_size(s, "target") = task_of(s)->parameter;
  shoal_suite_randomize_until_no_contact(s);
}

// Returns a position sensor's x and z relative to the hinge, as the vector (x, z, 0).
static vector in_plane(const sim* s, const char* name) {
  vector from_hinge = minus(sensor(s, name), sensor(s, "spinner"));
  return (vector){{from_hinge.at[X], from_hinge.at[Z]}};
}

static void observe(sim* s) {
  put_vector(s, "position", (double[]){*sensor(s, "proximal"), *sensor(s, "distal")}, 2);
  add_range(s, in_plane(s, "tip").at, 0, 2);
  put_vector(s, "velocity",
             (double[]){*sensor(s, "proximal_velocity"), *sensor(s, "distal_velocity"),
                        *sensor(s, "hinge_velocity")},
             3);
  put_touch(s, (const char*[]){"touchtop", "touchbottom", NULL});
}

static void report_spin(sim* s) {
  observe(s);
  put_padding(s, "target_position", 2);
  if (s->for_envpool) put_scalar(s, "dist_to_target", 0);
  s->reward = *sensor(s, "hinge_velocity") <= -15;
}

static void report_turn(sim* s) {
  observe(s);
  vector target = in_plane(s, "target");
  double gap = distance(s, target.at, in_plane(s, "tip").at, 2) - *site_size(s, "target");
  put_vector(s, "target_position", target.at, 2);
  put_scalar(s, "dist_to_target", gap);
  s->reward = gap <= 0;
}

#define TURN_FIELDS            \
  {                            \
    start_turn, report_turn, { \
      "site_pos", "site_size"  \
    }                          \
  }

const suite_task shoal_suite_finger[] = {
    {"FingerSpin-v1",
     "finger spin",
     {start_spin, report_spin, {"site_rgba", "dof_damping"}, .override = loosen_hinge}},
    {"FingerTurnEasy-v1", "finger turn_easy", TURN_FIELDS, 0.07},
    {"FingerTurnHard-v1", "finger turn_hard", TURN_FIELDS, 0.03},
    {NULL}};
