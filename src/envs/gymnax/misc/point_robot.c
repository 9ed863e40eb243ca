// PointRobot: steer a point to a hidden goal on a half circle. Reaching it pays, and puts the point
// back to find it again. Reference: gymnax's PointRobot.

#include "envs/gymnax/plane.h"

enum { OBS_SIZE = 6 };

// The first four members are the observation.
typedef struct state {
  float pos[2];
  float last_reward;
  float last_action[2];  // before clipping
  float clock;
  float goal[2];
  int32_t goals_reached;
  uint32_t time;
} state;

enum { MAX_FORCE, CIRCLE_RADIUS, DENSE_REWARD, GOAL_RADIUS, CENTER_INIT, NORMALIZE_TIME };

// Writes a point in the upper half plane, at a random angle and a given distance from the origin.
static void draw_point(shoal_key key, float distance, float* point) {
  float angles[2] = {shoal_key_uniform(key, 0, 0, (float)SHOAL_PI), 0};
  float cosines[2];
  float sines[2];
  resolve_angles(angles, cosines, sines);
  point[X] = distance * cosines[0], point[Y] = distance * sines[0];
}

// Puts the robot at the origin, or anywhere in the half disc.
static void place(state* self, shoal_key key, const shoal_env_call* call) {
  self->pos[X] = self->pos[Y] = 0;
  if (flag_param(call, CENTER_INIT)) return;
  float distance =
      shoal_key_uniform(shoal_key_child(key, 0), 0, 0, real_param(call, CIRCLE_RADIUS));
  draw_point(shoal_key_child(key, 1), distance, self->pos);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  draw_point(shoal_key_child(key, 0), real_param(call, CIRCLE_RADIUS), self->goal);
  place(self, shoal_key_child(key, 1), call);
  self->last_reward = self->last_action[X] = self->last_action[Y] = 0;
  self->goals_reached = 0;
  self->time = 0;
  self->clock = clock_of(0, flag_param(call, NORMALIZE_TIME));
}

static void step(state* self, const float* action, shoal_key key, shoal_env_call* call) {
  // the reward is for where the robot was before it moves
  float distance = (float)sqrt((double)squared_distance(self->goal, self->pos));
  bool has_arrived = distance <= real_param(call, GOAL_RADIUS);
  self->last_reward = flag_param(call, DENSE_REWARD) ? -distance : (float)has_arrived;
  call->reward = self->last_reward;

  float most = real_param(call, MAX_FORCE);
  for (int axis = X; axis <= Y; axis++) {
    self->pos[axis] += clipped(action[axis], -most, most);
    self->last_action[axis] = action[axis];
  }
  if (has_arrived) {
    place(self, key, call);
    self->goals_reached += self->goals_reached < INT32_MAX;
  }
  self->clock = clock_of(++self->time, flag_param(call, NORMALIZE_TIME));
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(pos),  PART(last_reward),   PART(last_action), PART(clock),
                                   PART(goal), PART(goals_reached), PART(time),        {NULL}};

static const shoal_field fields[] = {
    FIELD(pos, PAIR), FIELD(goal, PAIR), FIELD(goals_reached, SCALAR), {NULL}};

// Draws the goal and the robot, on a scale that the goal's distance from the origin sets.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  const float origin[] = {0, 0};
  float extent = 1.5F * sqrtf(squared_distance(self->goal, origin)) + 0.1F;
  shoal_gymnax_clear(rgb);
  shoal_gymnax_draw_disc(rgb, extent, self->goal, extent / 8, GREEN);
  shoal_gymnax_draw_disc(rgb, extent, self->pos, extent / 24, BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  layout->action.range[0] = -options[MAX_FORCE].second;
  layout->action.range[1] = options[MAX_FORCE].second;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {LEADING_FLOATS(OBS_SIZE, ANY_FLOAT)},
    .layout.action = {"action", SHOAL_FLOAT32, {2}},
    .options = {[MAX_FORCE] = {"max_force", 0.1, 0, FLT_MAX, .is_param = true},
                [CIRCLE_RADIUS] = REAL_PARAM("circle_radius", 1),
                [DENSE_REWARD] = FLAG_PARAM("dense_reward", 0),
                [GOAL_RADIUS] = REAL_PARAM("goal_radius", 0.2),
                [CENTER_INIT] = FLAG_PARAM("center_init", 0),
                [NORMALIZE_TIME] = FLAG_PARAM("normalize_time", 1)},
    .open = open_model,
    .step_nanos = 25,
);
// clang-format on
