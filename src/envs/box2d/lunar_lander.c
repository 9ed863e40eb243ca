// LunarLander: bring a lander to rest on the pad, with a main engine and two side engines.
// Reference: Gymnasium's LunarLander.

#include "envs/box2d/box2d.h"

enum { CONTINUOUS, GRAVITY, ENABLE_WIND, WIND_POWER, TURBULENCE_POWER };
enum { IDLE, FIRE_LEFT, FIRE_MAIN, FIRE_RIGHT, NUM_ACTIONS };
enum { HULL, FIRST_LEG, NUM_BODIES = 3 };
enum { MAIN, SIDE, NUM_ENGINES };
enum { NUM_HEIGHTS = 11, OBS_SIZE = 8 };

#define PAD_HEIGHT (VIEW_HEIGHT / 4)
#define LEG_DOWN (18 / SCALE)  // from the hull's origin to a leg's

// An engine's push in one step.
typedef struct thrust {
  double power;       // from 0.5 to 1, or 0 if it is off
  double point[2];    // where it acts
  double exhaust[2];  // the impulse of the gas, which is opposite to the lander's
} thrust;

typedef struct state {
  shoal_random start;  // the stream as the episode began, from which the renderer remakes the scene
  double shaping;      // the potential whose rise is the reward
  thrust thrusts[NUM_ENGINES];
  uint32_t wind_phases[2];  // of the force and of the torque; they count as int32
  float heights[NUM_HEIGHTS];
  uint32_t steps;  // in this episode, by which the renderer ages the exhaust
  float obs[OBS_SIZE];
} state;

static state* state_of(const shoal_data* data, size_t row) {
  return (state*)data->state[TASK] + row;
}

// The legs are springs: their motors always drive them outwards.
static planar_scene scene_of(const shoal_data* data, size_t row) {
  planar_terrain moon = {VIEW_WIDTH / (NUM_HEIGHTS - 1),
                         state_of(data, row)->heights,
                         NUM_HEIGHTS - 1,
                         .friction = 0.1F,
                         .has_floor = true,
                         .floor_friction = 0.2F,
                         .is_one_body = true};
  return (planar_scene){world_of(data, row), moon, .gravity = (float)param_of(data, row, GRAVITY),
                        .motors = {{-0.3F, 40}, {0.3F, 40}}};
}

//---------------------------------------- wind and engines ----------------------------------------

// Returns the next value of a gust from -1 to 1, which never repeats.
static double next_gust(uint32_t* phase) {
  double time = (int32_t)(*phase)++;
  return tanh(sin(0.02 * time) + sin(M_PI * 0.01 * time));
}

// The wind blows only while neither leg is on the ground.
static void blow(const shoal_data* data, size_t row, planar_scene* scene) {
  planar_body* bodies = scene->world->bodies;
  if (param_of(data, row, ENABLE_WIND) == 0) return;
  if (bodies[FIRST_LEG].is_grounded || bodies[FIRST_LEG + 1].is_grounded) return;
  uint32_t* phases = state_of(data, row)->wind_phases;
  scene->force.x += (float)(next_gust(&phases[0]) * param_of(data, row, WIND_POWER));
  scene->torque = (float)(next_gust(&phases[1]) * param_of(data, row, TURBULENCE_POWER));
  planar_wake(&bodies[HULL]);
}

// The power of each engine. That of the side engines is negative for the left one.
typedef struct throttle {
  double main, side;
} throttle;

static throttle read_action(const shoal_data* data, const void* action) {
  const double* values = action;
  if (data->options[CONTINUOUS].number == 0) {
    double choice = values[0];
    return (throttle){choice == FIRE_MAIN, (choice == FIRE_RIGHT) - (choice == FIRE_LEFT)};
  }
  return (throttle){values[0] > 0 ? (fmin(values[0], 1) + 1) * 0.5 : 0,
                    fabs(values[1]) > 0.5 ? fmax(-1, fmin(values[1], 1)) : 0};
}

// Pushes the hull. Two random numbers scatter the exhaust, and are drawn even if no engine fires.
static void fire(const shoal_data* data, size_t row, throttle power) {
  planar_body* hull = &world_of(data, row)->bodies[HULL];
  thrust* thrusts = state_of(data, row)->thrusts;
  double along = shoal_random_uniform(&data->random[row], -1, 1) / SCALE;
  double across = shoal_random_uniform(&data->random[row], -1, 1) / SCALE;
  thrusts[MAIN] = thrusts[SIDE] = (thrust){0};
  if (power.main == 0 && power.side == 0) return;

  double sine = sin((double)hull->place.angle);
  double cosine = cos((double)hull->place.angle);
  planar_vec origin = hull->pose.origin;
  if (power.main != 0) {
    double down = 4 / SCALE + 2 * along;
    double x = sine * down - cosine * across;
    double y = -cosine * down - sine * across;
    thrusts[MAIN] = (thrust){
        power.main, {origin.x + x, origin.y + y}, {x * 13 * power.main, y * 13 * power.main}};
  }
  if (power.side != 0) {
    // the nozzle is 17 pixels up in x and 14 in y, as in the reference
    double away = 3 * across + copysign(12, power.side) / SCALE;
    double x = sine * along - cosine * away;
    double y = -cosine * along - sine * away;
    double size = fabs(power.side);
    thrusts[SIDE] = (thrust){size,
                             {origin.x + x - sine * 17 / SCALE, origin.y + y + cosine * 14 / SCALE},
                             {x * 0.6 * size, y * 0.6 * size}};
  }

  const planar_model* model = data->model;
  for (const thrust* each = thrusts; each < thrusts + NUM_ENGINES; each++) {
    if (each->power == 0) continue;
    planar_push(hull, &model->bodies[HULL].mass, vec_of(-each->exhaust[0], -each->exhaust[1]),
                vec_of(each->point[0], each->point[1]));
  }
}

//------------------------------------------ the episode -------------------------------------------

// Draws the heights, levels the middle for the pad, and smooths them. The first is smoothed with
// a spare one.
static void draw_moon(shoal_random* random, float heights[NUM_HEIGHTS]) {
  enum { DRAWN = NUM_HEIGHTS + 1, MIDDLE = NUM_HEIGHTS / 2 };
  double rough[DRAWN];
  for (int i = 0; i < DRAWN; i++) rough[i] = shoal_random_uniform(random, 0, VIEW_HEIGHT / 2);
  for (int i = MIDDLE - 2; i <= MIDDLE + 2; i++) rough[i] = PAD_HEIGHT;
  for (int i = 0; i < NUM_HEIGHTS; i++) {
    heights[i] = (float)(0.33 * (rough[(i + DRAWN - 1) % DRAWN] + rough[i] + rough[i + 1]));
  }
}

static planar_scene begin(const shoal_data* data, size_t row) {
  state* self = state_of(data, row);
  shoal_random* random = &data->random[row];
  *self = (state){*random};
  draw_moon(random, self->heights);
  planar_scene scene = scene_of(data, row);
  shoal_planar_start(data->model, &scene);

  scene.force.x = (float)shoal_random_uniform(random, -1000, 1000);
  scene.force.y = (float)shoal_random_uniform(random, -1000, 1000);
  for (int i = 0; i < 2 && param_of(data, row, ENABLE_WIND) != 0; i++) {
    self->wind_phases[i] = (uint32_t)shoal_random_integer(random, -9999, 9999);
  }
  blow(data, row, &scene);
  fire(data, row, (throttle){0, 0});
  return scene;
}

static planar_scene act(const shoal_data* data, const shoal_row_step_* step) {
  planar_scene scene = scene_of(data, step->row);
  state_of(data, step->row)->steps++;
  blow(data, step->row, &scene);
  fire(data, step->row, read_action(data, step->action));
  return scene;
}

static void judge(const shoal_data* data, const shoal_row_step_* step, const planar_scene* scene) {
  state* self = state_of(data, step->row);
  const planar_body* hull = &scene->world->bodies[HULL];
  const planar_body* legs = &scene->world->bodies[FIRST_LEG];
  double x = (hull->pose.origin.x - VIEW_WIDTH / 2) / (VIEW_WIDTH / 2);
  double y = (hull->pose.origin.y - (PAD_HEIGHT + LEG_DOWN)) / (VIEW_HEIGHT / 2);
  double vx = hull->velocity.x * (VIEW_WIDTH / 2) / FPS;
  double vy = hull->velocity.y * (VIEW_HEIGHT / 2) / FPS;
  double angle = hull->place.angle;
  double grounded[] = {legs[0].is_grounded != 0, legs[1].is_grounded != 0};
  double obs[OBS_SIZE] = {x, y, vx, vy, angle, 20.0 * hull->spin / FPS, grounded[0], grounded[1]};
  for (int i = 0; i < OBS_SIZE; i++) self->obs[i] = (float)obs[i];

  // near the pad, slow, upright and on its legs is better, and fuel costs
  double shaping = -100 * sqrt(x * x + y * y) - 100 * sqrt(vx * vx + vy * vy) - 100 * fabs(angle) +
                   10 * grounded[0] + 10 * grounded[1];
  double reward =
      shaping - self->shaping - self->thrusts[MAIN].power * 0.3 - self->thrusts[SIDE].power * 0.03;
  self->shaping = shaping;

  bool is_lost = hull->has_touched || fabs(x) >= 1;
  *step->terminated = is_lost || hull->is_asleep;
  if (is_lost) reward = -100;
  *step->reward = hull->is_asleep ? 100 : reward;
}

BOX2D_GROUPS()

//------------------------------------------- the model --------------------------------------------

static void add_leg(planar_model* lander, int index) {
  int side = index ? 1 : -1;
  double away = side * 20 / SCALE;
  lander->bodies[FIRST_LEG + index] =
      (planar_body_spec){shoal_planar_rectangle((float)(2 / SCALE), (float)(8 / SCALE)), 1, 0.2F,
                         vec_of(VIEW_WIDTH / 2 - away, VIEW_HEIGHT), (float)(side * 0.05)};
  lander->joints[index] = (planar_joint_spec){{HULL, FIRST_LEG + index},
                                              {{0, 0}, vec_of(away, LEG_DOWN)},
                                              side < 0 ? 0.4F : -0.9F,
                                              side < 0 ? 0.9F : -0.4F};
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  if (options[CONTINUOUS].number != 0) {
    layout->action = (shoal_field){"action", SHOAL_FLOAT32, {2}, .range = {-1, 1}};
  }

  static const int hull[][2] = {{17, -10}, {17, 0}, {14, 17}, {-14, 17}, {-17, 0}, {-17, -10}};
  planar_model lander = {NUM_BODIES};
  lander.bodies[HULL] = (planar_body_spec){shoal_box2d_polygon(hull, 6), 5, 0.1F,
                                           vec_of(VIEW_WIDTH / 2, VIEW_HEIGHT)};
  add_leg(&lander, 0);
  add_leg(&lander, 1);
  return shoal_box2d_open(&lander, sizeof lander, model, error);
}

static const shoal_field fields[] = BOX2D_FIELDS(NUM_BODIES);

static const shoal_part parts[] = {PART(start, UINT, 64),    PART(shaping, FLOAT, 64),
                                   PART(thrusts, FLOAT, 64), PART(wind_phases, INT, 32),
                                   PART(heights, FLOAT, 32), PART(steps, UINT, 32),
                                   PART(obs, FLOAT, 32),     {NULL}};

static const int32_t choices[] = {NUM_ACTIONS};
static const double low[OBS_SIZE] = {-2.5, -2.5, -10, -10, -2 * M_PI, -10, -0.0, -0.0};
static const double high[OBS_SIZE] = {2.5, 2.5, 10, 10, 2 * M_PI, 10, 1, 1};

// clang-format off
SHOAL_ENV(BOX2D_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {OBS_SIZE}, .low = low, .high = high,
                        SHOAL_MEMBER(state, obs)}},
    .layout.action = {"action", SHOAL_INT32, .each_choices = choices},
    .options = {[CONTINUOUS] = {"continuous", 0, 0, 1, .whole = true},
                [GRAVITY] = {"gravity", -10, -12, 0, .is_param = true},
                [ENABLE_WIND] = {"enable_wind", 0, 0, 1, .whole = true, .is_param = true},
                [WIND_POWER] = {"wind_power", 15, .is_param = true},
                [TURBULENCE_POWER] = {"turbulence_power", 1.5, .is_param = true}},
    .step_nanos = 2000,
);
// clang-format on
