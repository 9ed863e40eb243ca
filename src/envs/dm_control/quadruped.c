// Quadruped: move forwards at `parameter` m/s, escape from a bowl, or fetch a ball. Reference:
// dm_control.suite.quadruped.

#include <string.h>

#include "envs/dm_control/terrain.h"
#include "physics/sim/on_libmujoco.h"

//-------------------------------------------- starts ---------------------------------------------

// Places the robot at (x, y), and raises it 1 cm at a time until it has no contacts. Warnings are
// ignored, since MuJoCo may give them while the robot is inside the floor.
static void lift_until_no_contact(sim* s, double x, double y, const double* quat) {
  double z = 0;
  for (int tries = 0;;) {
    shoal_sim_clear(s);
    double* root = memcpy(qpos(s, "root"), (double[]){x, y, z}, sizeof(double[3]));
    memcpy(root + 3, quat, sizeof(double[4]));
    bool touches = has_contacts(s, &tries);
    s->needs_data_reset |= shoal_mujoco_clear_warnings();
    if (!touches) return;
    z += 0.01;
  }
}

static void start(sim* s) {
  double quat[4];
  draw_direction(s, quat, 4);
  lift_until_no_contact(s, 0, 0, quat);
}

static void start_escape(sim* s) {
  shoal_suite_draw_terrain(s);
  start(s);
}

static void start_fetch(sim* s) {
  double quat[4];
  draw_heading(s, quat);
  double reach = 0.9 * *geom_size(s, "floor");
  double x = uniform(s, -reach, reach);
  lift_until_no_contact(s, x, uniform(s, -reach, reach), quat);

  double* ball = qpos(s, "ball_root");
  for (int axis = X; axis <= Y; axis++) ball[axis] = uniform(s, -reach, reach);
  ball[Z] = 2;
  for (int axis = X; axis <= Y; axis++) qvel(s, "ball_root")[axis] = 5 * normal(s);
}

//------------------------------------------- reports ---------------------------------------------

static double identity(double x) {
  return x;
}

// Maps a rangefinder's distance into [0, 1]. A ray that hits nothing reads -1.
static double squash_range(double x) {
  return x == -1 ? 1 : tanh(x);
}

// Writes one observation from every sensor of either mjtSensor type, in the model's order.
static void put_sensors(sim* s, const char* name, int type, int other_type,
                        double (*transform)(double)) {
  begin_vector(s, name);
  for (size_t i = 0; i < s->mj->extents.sensor_type.count; i++) {
    if (s->a.sensor_type[i] != type && s->a.sensor_type[i] != other_type) continue;
    for (int k = 0; k < s->a.sensor_dim[i]; k++) add(s, transform(sensor_at(s, i)[k]));
  }
}

// Writes the observations of every quadruped task. Returns the upright reward, which is 1 while the
// torso tilts by at most `max_tilt` radians.
static double observe(sim* s, double max_tilt) {
  double upright = xmat(s, "torso")[ZZ];
  begin_vector(s, "egocentric_state");
  add_hinges(s, s->a.qpos, s->a.jnt_qposadr);
  add_hinges(s, s->a.qvel, s->a.jnt_dofadr);
  add_range(s, s->a.act, 0, s->mj->extents.act.count);
  put_vector(s, "torso_velocity", sensor(s, "velocimeter"), 3);
  put_scalar(s, "torso_upright", upright);
  put_sensors(s, "imu", s->mj->SENS_GYRO, s->mj->SENS_ACCELEROMETER, identity);
  put_sensors(s, "force_torque", s->mj->SENS_FORCE, s->mj->SENS_TORQUE, asinh);
  return linear(margins_below(upright, cos(max_tilt), 1 + cos(max_tilt)), 0);
}

static const double zero[3];

// Appends `to - from`, in the torso's frame.
static void add_from_torso(sim* s, const double* to, const double* from) {
  add_range(s, to_local_frame(minus(to, from), xmat(s, "torso")).at, 0, 3);
}

static void put_origin(sim* s) {
  begin_vector(s, "origin");
  add_from_torso(s, zero, body_xpos(s, "torso"));
}

// Writes the escape task's observations in the other tasks, for EnvPool only: see put_padding.
static void pad_escape(sim* s) {
  if (s->for_envpool) put_origin(s);
  put_padding(s, "rangefinder", 20);
}

static void pad_fetch(sim* s) {
  put_padding(s, "ball_state", 9);
  put_padding(s, "target_position", 3);
}

static void report(sim* s) {
  double target_speed = task_of(s)->parameter;
  s->reward = observe(s, 0) *
              linear(margins_below(sensor(s, "velocimeter")[X], target_speed, target_speed), 0.5);
  pad_escape(s);
  pad_fetch(s);
}

static void report_escape(sim* s) {
  double radius = s->a.hfield_size[0];
  s->reward = observe(s, PI / 9) *
              linear(margins_below(norm(s, site_xpos(s, "workspace"), 3), radius, radius), 0);
  put_origin(s);
  put_sensors(s, "rangefinder", s->mj->SENS_RANGEFINDER, s->mj->SENS_RANGEFINDER, squash_range);
  pad_fetch(s);
}

static void report_fetch(sim* s) {
  double upright = observe(s, 0);
  const double* ball = body_xpos(s, "ball");
  pad_escape(s);
  begin_vector(s, "ball_state");
  add_from_torso(s, ball, body_xpos(s, "torso"));
  add_from_torso(s, qvel(s, "ball_root"), qvel(s, "root"));
  add_from_torso(s, qvel(s, "ball_root") + 3, zero);
  begin_vector(s, "target_position");
  add_from_torso(s, site_xpos(s, "target"), body_xpos(s, "torso"));

  double arena = *geom_size(s, "floor") * sqrt(2);
  double grasp = *site_size(s, "workspace") + *geom_size(s, "ball");
  double reached =
      linear(margins_outside(distance(s, site_xpos(s, "workspace"), ball, 2), 0, grasp, arena), 0);
  double fetched = linear(margins_outside(distance(s, site_xpos(s, "target"), ball, 2), 0,
                                          *site_size(s, "target"), arena),
                          0);
  s->reward = upright * reached * (1 + fetched) / 2;
}

const suite_task shoal_suite_quadruped[] = {
    {"QuadrupedWalk-v1", "quadruped walk", {start, report}, 0.5},
    {"QuadrupedRun-v1", "quadruped run", {start, report}, 5},
    {"QuadrupedEscape-v1", "quadruped escape", {start_escape, report_escape, {"hfield_data"}}},
    {"QuadrupedFetch-v1", "quadruped fetch", {start_fetch, report_fetch}},
    {NULL}};
