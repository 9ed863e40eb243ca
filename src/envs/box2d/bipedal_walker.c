// BipedalWalker: walk a two-legged robot to the end of a course, with motors at its hips and knees.
// Reference: Gymnasium's BipedalWalker.

#include <string.h>

#include "envs/box2d/course.h"

enum { HARDCORE };
enum { HULL, NUM_BODIES = 5 };  // the hull is followed by each leg's thigh and shin
enum { NUM_JOINTS = 4, NUM_RAYS = 10, FIRST_RAY = 14, OBS_SIZE = FIRST_RAY + NUM_RAYS };
enum { MAX_SHAPES = COURSE_HEIGHTS - 1 + COURSE_MAX_BLOCKS + NUM_BODIES };

_Static_assert((int)MAX_SHAPES <= (int)PLANAR_MAX_PIECES, "a rank is one byte");

#define MAX_TORQUE 80
#define FUEL_COST (0.00035 * MAX_TORQUE)  // of a motor at full torque
#define FINISH ((COURSE_HEIGHTS - 10) * COURSE_STEP)

static const float motor_speeds[NUM_JOINTS] = {4, 6, 4, 6};  // rad/s, of each hip and knee

typedef struct state {
  shoal_random start;  // the stream as the episode began, from which the renderer remakes the scene
  double shaping;      // the potential whose rise is the reward
  course course;
  uint32_t steps;  // in this episode, for the renderer
  float obs[OBS_SIZE];
} state;

// The column of the broad-phase ids' ranks: those of planar_scene, and then those that are free.
// All are 0 before the first episode.
enum { RANKS = WORLD + 1 };

static uint8_t* ranks_of(const shoal_data* data, size_t row) {
  return (uint8_t*)data->state[RANKS] + row * MAX_SHAPES;
}

static state* state_of(const shoal_data* data, size_t row) {
  return (state*)data->state[TASK] + row;
}

static planar_scene scene_of(const shoal_data* data, size_t row) {
  state* self = state_of(data, row);
  return (planar_scene){world_of(data, row), shoal_box2d_course_terrain(&self->course),
                        ranks_of(data, row), .gravity = -10};
}

// Frees the last episode's broad-phase ids. The reference keeps its Box2D world, which hands out
// ids in the reverse of the order in which they were freed: here, the bodies' from the last, and
// then the pieces' from the first. So each episode depends on how many pieces the earlier ones had.
static void recycle_ranks(uint8_t* ranks, const course* last) {
  if (ranks[0] == ranks[1]) {
    for (int i = 0; i < MAX_SHAPES; i++) ranks[i] = (uint8_t)i;
    return;
  }
  planar_terrain old = shoal_box2d_course_terrain(last);
  int num_pieces = count_pieces(&old);
  uint8_t of_bodies[NUM_BODIES];
  for (int i = 0; i < NUM_BODIES; i++) of_bodies[i] = ranks[num_pieces + NUM_BODIES - 1 - i];
  memmove(ranks + NUM_BODIES, ranks, (size_t)num_pieces);
  memcpy(ranks, of_bodies, NUM_BODIES);
}

static planar_scene begin(const shoal_data* data, size_t row) {
  state* self = state_of(data, row);
  shoal_random* random = &data->random[row];
  self->start = *random;
  self->steps = 0;
  recycle_ranks(ranks_of(data, row), &self->course);
  shoal_box2d_draw_course(&self->course, random, data->options[HARDCORE].number != 0);

  planar_scene scene = scene_of(data, row);
  shoal_planar_start(data->model, &scene);
  scene.force.x = (float)shoal_random_uniform(random, -5, 5);
  return scene;
}

// Returns how much of a motor's torque an action asks for.
static double effort_of(const shoal_row_step_* step, int joint) {
  return fmin(fabs(((const double*)step->action)[joint]), 1);
}

// An action's sign sets a motor's direction, and its size the torque. Setting one wakes the walker.
static planar_scene act(const shoal_data* data, const shoal_row_step_* step) {
  planar_scene scene = scene_of(data, step->row);
  const double* action = step->action;
  state_of(data, step->row)->steps++;
  for (int i = 0; i < NUM_JOINTS; i++) {
    scene.motors[i] = (planar_motor){motor_speeds[i] * (float)((action[i] > 0) - (action[i] < 0)),
                                     (float)(MAX_TORQUE * effort_of(step, i))};
  }
  for (int i = 0; i < NUM_BODIES; i++) planar_wake(&scene.world->bodies[i]);
  return scene;
}

//------------------------------------- observation and reward -------------------------------------

// The env's model. The physics' comes first, so that a pointer to either is one to both.
typedef struct walker {
  planar_model mechanism;
  double rays[NUM_RAYS]
             [2];  // from the hull to the end of each, fanning forwards from straight down
} walker;

static void observe(const walker* model, const planar_scene* scene, float* obs) {
  const planar_body* bodies = scene->world->bodies;
  const planar_body* hull = &bodies[HULL];
  *obs++ = hull->place.angle;
  *obs++ = (float)(2.0 * hull->spin / FPS);
  *obs++ = (float)(0.3 * hull->velocity.x * VIEW_WIDTH / FPS);
  *obs++ = (float)(0.3 * hull->velocity.y * VIEW_HEIGHT / FPS);

  for (int i = 0; i < NUM_JOINTS; i++) {
    const planar_joint_spec* joint = &model->mechanism.joints[i];
    bool is_knee = i % 2;
    *obs++ = planar_joint_angle(joint, bodies) + (float)is_knee;
    *obs++ = planar_joint_speed(joint, bodies) / motor_speeds[i];
    if (is_knee) *obs++ = bodies[joint->bodies[1]].is_grounded ? 1 : 0;
  }

  planar_vec start = hull->pose.origin;
  planar_vec ends[NUM_RAYS];
  for (int i = 0; i < NUM_RAYS; i++) {
    ends[i] = vec_of(start.x + model->rays[i][0], start.y + model->rays[i][1]);
  }
  shoal_planar_cast_rays(&scene->terrain, start, ends, NUM_RAYS, obs);
}

// Takes the motors' cost off a reward. NumPy does so in the precision of the action.
static double pay_for_torque(double reward, const shoal_row_step_* step) {
  for (int i = 0; i < NUM_JOINTS; i++) {
    double effort = effort_of(step, i);
    reward = step->was_float32 ? (float)reward - (float)FUEL_COST * (float)effort
                               : reward - FUEL_COST * effort;
  }
  return reward;
}

static void judge(const shoal_data* data, const shoal_row_step_* step, const planar_scene* scene) {
  state* self = state_of(data, step->row);
  const planar_body* hull = &scene->world->bodies[HULL];
  observe(data->model, scene, self->obs);

  // further and more upright is better; the whole course is worth about 300
  double x = hull->pose.origin.x;
  double shaping = 130 * x / SCALE - 5 * fabs((double)hull->place.angle);
  double reward = step->action ? pay_for_torque(shaping - self->shaping, step) : 0;
  self->shaping = shaping;

  bool is_lost = hull->has_touched || x < 0;
  *step->reward = is_lost ? -100 : reward;
  *step->terminated = is_lost || x > FINISH;
}

BOX2D_GROUPS()

//------------------------------------------- the model --------------------------------------------

#define LEG_WIDTH (8 / SCALE)
#define LEG_LENGTH (34 / SCALE)  // of a thigh, and of a shin
#define HIP_Y (-8 / SCALE)
#define START_X (COURSE_STEP * COURSE_START_PAD / 2)
#define START_Y (COURSE_LEVEL + 2 * LEG_LENGTH)

static planar_body_spec limb(double width, double drop, float angle) {
  return (planar_body_spec){shoal_planar_rectangle((float)(width / 2), (float)(LEG_LENGTH / 2)), 1,
                            0.2F, vec_of(START_X, START_Y - drop - HIP_Y), angle};
}

static void add_leg(planar_model* robot, int index) {
  int thigh = 1 + 2 * index;
  int shin = thigh + 1;
  float angle = index ? 0.05F : -0.05F;
  planar_vec top = vec_of(0, LEG_LENGTH / 2);
  robot->bodies[thigh] = limb(LEG_WIDTH, LEG_LENGTH / 2, angle);
  robot->bodies[shin] = limb(0.8 * LEG_WIDTH, LEG_LENGTH * 3 / 2, angle);
  robot->joints[thigh - 1] =
      (planar_joint_spec){{HULL, thigh}, {vec_of(0, HIP_Y), top}, -0.8F, 1.1F};
  robot->joints[shin - 1] =
      (planar_joint_spec){{thigh, shin}, {vec_of(0, -LEG_LENGTH / 2), top}, -1.6F, -0.1F};
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  (void)options, (void)layout;
  static const int hull[][2] = {{34, -8}, {34, 1}, {6, 9}, {-30, 9}, {-30, -8}};
  walker robot = {{NUM_BODIES}};
  robot.mechanism.bodies[HULL] =
      (planar_body_spec){shoal_box2d_polygon(hull, 5), 5, 0.1F, vec_of(START_X, START_Y)};
  add_leg(&robot.mechanism, 0);
  add_leg(&robot.mechanism, 1);
  for (int i = 0; i < NUM_RAYS; i++) {
    robot.rays[i][0] = sin(1.5 * i / 10) * (160 / SCALE);
    robot.rays[i][1] = -cos(1.5 * i / 10) * (160 / SCALE);
  }
  return shoal_box2d_open(&robot.mechanism, sizeof robot, model, error);
}

static const shoal_field fields[] = BOX2D_FIELDS(NUM_BODIES);

static const shoal_part parts[] = {PART(start, UINT, 64),
                                   PART(shaping, FLOAT, 64),
                                   PART(course.heights, FLOAT, 32),
                                   PART(course.blocks, FLOAT, 32),
                                   PART(course.num_blocks, UINT, 32),
                                   PART(steps, UINT, 32),
                                   PART(obs, FLOAT, 32),
                                   {NULL}};

// clang-format off
static const double low[OBS_SIZE] = {-M_PI, -5, -5, -5,  -M_PI, -5, -M_PI, -5, -0.0,
                                     -M_PI, -5, -M_PI, -5, -0.0,  -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
static const double high[OBS_SIZE] = {M_PI, 5, 5, 5,  M_PI, 5, M_PI, 5, 5,
                                      M_PI, 5, M_PI, 5, 5,  1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

SHOAL_ENV(BOX2D_MEMBERS,
    .layout.state[RANKS] = {"ranks", SHOAL_UINT8, {MAX_SHAPES}, .is_carried_ = true},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {OBS_SIZE}, .low = low, .high = high,
                        SHOAL_MEMBER(state, obs)}},
    .layout.action = {"action", SHOAL_FLOAT32, {NUM_JOINTS}, .range = {-1, 1}},
    .options = {[HARDCORE] = {"hardcore", 0, 0, 1, .whole = true, .must_match = true}},
    .step_nanos = 10000,
);
// clang-format on
