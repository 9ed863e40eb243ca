// Swimmer: accelerate a point, to stay near a goal and away from sea urchins. Reference: gymnax's
// Swimmer.

#include "envs/gymnax/plane.h"

// The observation is the urchins' places, which are in the ARRAY column, and then this.
typedef struct state {
  float xy[2], xy_vel[2], goal_xy[2];
} state;

enum { NUM_URCHINS, DT };
enum { OWN_FLOATS = sizeof(state) / sizeof(float) };

// Returns how many coordinates the urchins have in all.
static size_t count_coordinates(const shoal_data* data) {
  return 2 * (size_t)whole_option(data, NUM_URCHINS);
}

static float* urchins_of(const shoal_data* data, size_t row) {
  return (float*)data->state[ARRAY] + row * count_coordinates(data);
}

static void scatter(shoal_key key, size_t count, float* coordinates) {
  for (uint32_t i = 0; i < count; i++) coordinates[i] = shoal_key_uniform(key, i, -1, 1);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  scatter(shoal_key_child(key, 0), count_coordinates(call->data),
          urchins_of(call->data, call->row));
  scatter(shoal_key_child(key, 1), 2, self->xy);
  scatter(shoal_key_child(key, 2), 2, self->goal_xy);
  self->xy_vel[X] = self->xy_vel[Y] = 0;
}

static void step(state* self, const float* action, shoal_key key, shoal_env_call* call) {
  // semi-implicit Euler; the action is not clipped
  (void)key;
  float dt = real_param(call, DT);
  for (int axis = X; axis <= Y; axis++) {
    self->xy_vel[axis] += dt * action[axis];
    self->xy[axis] += dt * self->xy_vel[axis];
  }

  // each urchin takes a share of the reward, and all of it on contact
  const float* urchins = urchins_of(call->data, call->row);
  float share = 1;
  for (size_t i = 0; i < count_coordinates(call->data); i += 2) {
    share *= 1 - decay(30 * squared_distance(self->xy, urchins + i));
  }
  call->reward = decay(0.5F * squared_distance(self->xy, self->goal_xy)) * share;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  size_t coordinates = count_coordinates(data);
  for (size_t i = 0; i < count; i++) {
    float* obs = (float*)outputs[0] + i * (coordinates + OWN_FLOATS);
    const float* urchins = urchins_of(data, first + i);
    for (size_t j = 0; j < coordinates; j++) obs[j] = urchins[j];
    *(state*)(obs + coordinates) = ((const state*)data->state[0])[first + i];
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(xy), PART(xy_vel), PART(goal_xy), {NULL}};

enum { XY, XY_VEL, GOAL_XY, URCHIN_XYS };
static const shoal_field fields[] = {FIELD(xy, PAIR),
                                     FIELD(xy_vel, PAIR),
                                     FIELD(goal_xy, PAIR),
                                     {"urchin_xys", SHOAL_FLOAT32},
                                     {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const float extent = 2;
  const state* self = (const state*)data->state[0] + row;
  shoal_gymnax_clear(rgb);
  for (size_t i = 0; i < count_coordinates(data); i += 2) {
    shoal_gymnax_draw_disc(rgb, extent, urchins_of(data, row) + i, 0.15F, RED);
  }
  shoal_gymnax_draw_disc(rgb, extent, self->goal_xy, 0.12F, GREEN);
  shoal_gymnax_draw_disc(rgb, extent, self->xy, 0.08F, BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  int32_t count = (int32_t)options[NUM_URCHINS].number;
  layout->outputs[0].shape[0] = 2 * count + OWN_FLOATS;
  // without urchins, the column is an unused scalar and is no field
  shoal_gymnax_shape_array(model, layout, URCHIN_XYS, count, count ? 2 : 0);
  if (!count) model->fields[URCHIN_XYS].name = NULL;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.state[ARRAY] = {"urchin_xys", SHOAL_FLOAT32},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, ANY_FLOAT}},
    .layout.action = {"action", SHOAL_FLOAT32, {2}, .range = {-1, 1}},
    .options = {[NUM_URCHINS] = SIZE("num_urchins", 5, 0, MAX_COUNT),
                [DT] = REAL_PARAM("dt", 0.05)},
    .observe = observe,
    .get = shoal_gymnax_get,
    .set = shoal_gymnax_set,
    .open = open_model,
    .close = free,
    .step_nanos = 60,
);
// clang-format on
