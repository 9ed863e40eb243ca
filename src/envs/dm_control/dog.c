// Dog: stand, move at the speed of the setting, or fetch a ball.

#include "envs/dm_control/suite.h"

static const char* const trunk[SIM_MEMORY] = {"torso", "pelvis"};

// The memory keeps the heights that count as standing.
static void start(sim* s) {
  for (int i = 0; i < SIM_MEMORY; i++) s->memory[i] = body_xpos(s, trunk[i])[Z] * 0.9;
  draw_heading(s, qpos(s, "root") + 3);
  s->a.qvel[X] = 2 * normal(s);
  s->a.qvel[Y] = 2 * normal(s);
  s->a.qvel[3 + Z] = 2 * normal(s);
  const double* ranges = s->a.actuator_ctrlrange;
  for (size_t i = 0; i < s->nu && i < s->mj->of.act.count; i++)
    s->a.act[i] = uniform(s, ranges[2 * i], ranges[2 * i + 1]);
}

// The ball is thrown from near the wall, roughly towards the middle.
static void start_fetch(sim* s) {
  start(s);
  double radius = 0.75 * *geom_size(s, "floor");
  double azimuth = uniform(s, 0, 2 * PI);
  double* place = qpos(s, "ball_root");
  place[X] = radius * sin(azimuth);
  place[Y] = radius * cos(azimuth);
  place[Z] = 0.05;

  double* throw = qvel(s, "ball_root");
  throw[Z] = sqrt(2 * s->mj->gravity * uniform(s, 0, 3));
  double speed = uniform(s, 0, 5);
  throw[X] = speed * (-sin(azimuth) + 0.05 * normal(s));
  throw[Y] = speed * (-cos(azimuth) + 0.05 * normal(s));
}

// Puts some sensors of one size, up to a NULL, and returns the sum of their first values.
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

// Puts what every task observes, and sets the reward for standing. Returns the forward speed.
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
    s->reward *= gaussian(below(height, s->memory[i], s->memory[i]));
  }
  begin_vector(s, "z_projection");
  for (int i = -1; i < SIM_MEMORY; i++) {
    const double* frame = xmat(s, i < 0 ? "skull" : trunk[i]);
    add_range(s, frame, ZX, ZZ + 1);
    s->reward *= linear(below(frame[ZZ], cos(PI / 6), cos(PI / 6) + 1), 0);
  }

  const double* speed = sensor(s, "torso_linvel");
  vector own_speed = in_frame((vector){{speed[X], speed[Y], speed[Z]}}, xmat(s, "torso"));
  put_vector(s, "torso_com_velocity", own_speed.at, 3);
  put_sensors(s, "inertial_sensors", (const char*[]){"accelerometer", "velocimeter", "gyro", NULL},
              3);
  put_sensors(s, "foot_forces", (const char*[]){"foot_L", "foot_R", "hand_L", "hand_R", NULL}, 3);
  double load = put_sensors(s, "touch_sensors",
                            (const char*[]){"palm_L", "palm_R", "sole_L", "sole_R", NULL}, 1);
  put_vector(s, "actuator_state", s->a.act, s->mj->of.act.count);
  double weight = s->mj->gravity * s->a.body_subtreemass[body(s, "torso")];
  s->reward *= linear(below(load, weight, weight), 0.9);
  return own_speed.at[X];
}

static void report(sim* s) {
  double speed = stand(s);
  put_padding(s, "ball_state", 6);
  put_padding(s, "target_position", 3);
  double wanted = task_of(s)->setting;
  if (wanted > 0) s->reward *= (4 * linear(beyond(speed, wanted, 2 * wanted, wanted), 0) + 1) / 5;
}

static void report_fetch(sim* s) {
  stand(s);
  const double* frame = s->a.site_xmat + 9 * site(s, "head");
  const double* ball = geom_xpos(s, "ball");
  const double* target = geom_xpos(s, "target");
  double motions[2][6];
  s->mj->objectVelocity(s->model, s->data, s->mj->OBJ_GEOM, (int)geom(s, "ball"), motions[0],
                        false);
  s->mj->objectVelocity(s->model, s->data, s->mj->OBJ_SITE, (int)site(s, "head"), motions[1],
                        false);
  put_vector(s, "ball_state", in_frame(minus(ball, site_xpos(s, "head")), frame).at, 3);
  add_range(s, in_frame(minus(motions[0] + 3, motions[1] + 3), frame).at, 0, 3);
  put_vector(s, "target_position", in_frame(minus(target, site_xpos(s, "head")), frame).at, 3);

  // once the ball is near the target, the dog may let go
  double to_mouth = (distance(s, ball, site_xpos(s, "upper_bite"), 3) +
                     distance(s, ball, site_xpos(s, "lower_bite"), 3)) /
                    2;
  double to_target = distance(s, ball, target, 3);
  double radius = *geom_size(s, "target");
  if (to_target >= 2 * radius) {
    s->reward *= (6 * reciprocal(beyond(to_mouth, 0, *site_size(s, "upper_bite"), 2)) + 1) / 7;
  }
  s->reward *= (reciprocal(beyond(to_target, 0, radius, *geom_size(s, "floor"))) + 1) / 2;
}

const suite_task shoal_suite_dog[] = {
    {"DogStand-v1", "dog stand", {start, report}, SENSORS},
    {"DogWalk-v1", "dog walk", {start, report}, SENSORS, 1},
    {"DogTrot-v1", "dog trot", {start, report}, SENSORS, 3},
    {"DogRun-v1", "dog run", {start, report}, SENSORS, 9},
    {"DogFetch-v1", "dog fetch", {start_fetch, report_fetch}, SENSORS},
    {NULL}};
