// Dog: stand, move forwards at `parameter` m/s, or fetch a ball. Reference: dm_control.suite.dog.

#include "envs/dm_control/suite.h"

static const char* const trunk[SIM_MEMORY] = {"torso", "pelvis"};

// Draws a heading, velocities and actuator states. `memory` keeps the heights of the torso and the
// pelvis that count as standing: 90% of those in the default pose.
static void start(sim* s) {
  for (int i = 0; i < SIM_MEMORY; i++) s->memory[i] = body_xpos(s, trunk[i])[Z] * 0.9;
  draw_heading(s, qpos(s, "root") + 3);
  s->a.qvel[X] = 2 * normal(s);
  s->a.qvel[Y] = 2 * normal(s);
  s->a.qvel[3 + Z] = 2 * normal(s);
  const double* ranges = s->a.actuator_ctrlrange;
  for (size_t i = 0; i < s->nu && i < s->mj->extents.act.count; i++)
    s->a.act[i] = uniform(s, ranges[2 * i], ranges[2 * i + 1]);
}

// Also throws the ball, from near the wall and roughly towards the middle.
static void start_fetch(sim* s) {
  start(s);
  double radius = 0.75 * *geom_size(s, "floor");
  double azimuth = uniform(s, 0, 2 * PI);
  double* position = qpos(s, "ball_root");
  position[X] = radius * sin(azimuth);
  position[Y] = radius * cos(azimuth);
  position[Z] = 0.05;

  double* throw = qvel(s, "ball_root");
  throw[Z] = sqrt(2 * -s->a.gravity[Z] * uniform(s, 0, 3));
  double speed = uniform(s, 0, 5);
  throw[X] = speed * (-sin(azimuth) + 0.05 * normal(s));
  throw[Y] = speed * (-cos(azimuth) + 0.05 * normal(s));
}

// Writes one observation from a NULL-terminated list of sensors, each with `size` values. Returns
// the sum of their first values.
static double put_sensors(sim* s, const char* name, const char* const* sensors, size_t size) {
  begin_vector(s, name);
  double sum = 0;
  for (; *sensors; sensors++) {
    const double* values = sensor(s, *sensors);
    add_range(s, values, 0, size);
    sum += *values;
  }
  return sum;
}

// Writes the observations of every dog task, and sets the reward for standing. Returns the forward
// velocity in the torso's frame.
static double stand(sim* s) {
  begin_vector(s, "joint_angles");
  add_hinges(s, s->a.qpos, s->a.jnt_qposadr);
  begin_vector(s, "joint_velocites");  // so spelt in the reference
  add_hinges(s, s->a.qvel, s->a.jnt_dofadr);

  s->reward = 1;
  begin_vector(s, "torso_pelvis_height");
  for (int i = 0; i < SIM_MEMORY; i++) {
    double height = body_xpos(s, trunk[i])[Z];
    add(s, height);
    s->reward *= gaussian(margins_below(height, s->memory[i], s->memory[i]));
  }
  begin_vector(s, "z_projection");
  for (int i = -1; i < SIM_MEMORY; i++) {
    const double* frame = xmat(s, i < 0 ? "skull" : trunk[i]);
    add_range(s, frame, ZX, ZZ + 1);
    s->reward *= linear(margins_below(frame[ZZ], cos(PI / 6), cos(PI / 6) + 1), 0);
  }

  const double* speed = sensor(s, "torso_linvel");
  vector local_velocity =
      to_local_frame((vector){{speed[X], speed[Y], speed[Z]}}, xmat(s, "torso"));
  put_vector(s, "torso_com_velocity", local_velocity.at, 3);
  put_sensors(s, "inertial_sensors", (const char*[]){"accelerometer", "velocimeter", "gyro", NULL},
              3);
  put_sensors(s, "foot_forces", (const char*[]){"foot_L", "foot_R", "hand_L", "hand_R", NULL}, 3);
  double touch_force = put_sensors(
      s, "touch_sensors", (const char*[]){"palm_L", "palm_R", "sole_L", "sole_R", NULL}, 1);
  put_vector(s, "actuator_state", s->a.act, s->mj->extents.act.count);
  double weight = -s->a.gravity[Z] * s->a.body_subtreemass[body(s, "torso")];
  s->reward *= linear(margins_below(touch_force, weight, weight), 0.9);
  return local_velocity.at[X];
}

static void report(sim* s) {
  double speed = stand(s);
  put_padding(s, "ball_state", 6);
  put_padding(s, "target_position", 3);
  double target_speed = task_of(s)->parameter;
  if (target_speed > 0)
    s->reward *=
        (4 * linear(margins_outside(speed, target_speed, 2 * target_speed, target_speed), 0) + 1) /
        5;
}

static void report_fetch(sim* s) {
  stand(s);
  const double* frame = derived(s, site_xmat) + 9 * site(s, "head");
  const double* ball = geom_xpos(s, "ball");
  const double* target = geom_xpos(s, "target");
  double velocities[2][6];  // of the ball and the head: angular, then linear
  s->mj->objectVelocity(s->model, s->data, s->mj->OBJ_GEOM, (int)geom(s, "ball"), velocities[0],
                        false);
  s->mj->objectVelocity(s->model, s->data, s->mj->OBJ_SITE, (int)site(s, "head"), velocities[1],
                        false);
  put_vector(s, "ball_state", to_local_frame(minus(ball, site_xpos(s, "head")), frame).at, 3);
  add_range(s, to_local_frame(minus(velocities[0] + 3, velocities[1] + 3), frame).at, 0, 3);
  put_vector(s, "target_position", to_local_frame(minus(target, site_xpos(s, "head")), frame).at,
             3);

  // once the ball is near the target, the dog may let go
  double to_mouth = (distance(s, ball, site_xpos(s, "upper_bite"), 3) +
                     distance(s, ball, site_xpos(s, "lower_bite"), 3)) /
                    2;
  double to_target = distance(s, ball, target, 3);
  double radius = *geom_size(s, "target");
  if (to_target >= 2 * radius) {
    s->reward *=
        (6 * reciprocal(margins_outside(to_mouth, 0, *site_size(s, "upper_bite"), 2)) + 1) / 7;
  }
  s->reward *= (reciprocal(margins_outside(to_target, 0, radius, *geom_size(s, "floor"))) + 1) / 2;
}

const suite_task shoal_suite_dog[] = {{"DogStand-v1", "dog stand", {start, report}},
                                      {"DogWalk-v1", "dog walk", {start, report}, 1},
                                      {"DogTrot-v1", "dog trot", {start, report}, 3},
                                      {"DogRun-v1", "dog run", {start, report}, 9},
                                      {"DogFetch-v1", "dog fetch", {start_fetch, report_fetch}},
                                      {NULL}};
