// DeepSea: sink a row in each step, and go right every time to find the treasure in the far corner.
// Going right has a small cost, and which action does so differs from cell to cell. Reference:
// gymnax's DeepSea.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t row, column;
  int32_t bad_episode;  // the diver has left the diagonal, which alone leads to the treasure
  int32_t is_shuffled;  // if not, action 1 goes right everywhere
  shoal_key map_key;    // of the actions that go right, of which a step draws only its own cell's
} state;

enum { SIDE, MAPPING_KEY, DETERMINISTIC, SAMPLE_ACTION_MAP, MOVE_COST, RANDOMIZE_ACTIONS };

// Returns the action that goes right in a cell.
static int32_t right_action(const state* self, int32_t cell) {
  return !self->is_shuffled || shoal_key_bernoulli(self->map_key, (uint32_t)cell, 0.5F);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  const shoal_option* given = &call->data->options[MAPPING_KEY];
  shoal_key fixed = {
      {given->is_pair ? (uint32_t)given->number : 0, given->is_pair ? (uint32_t)given->second : 0}};
  bool is_sampled = flag_param(call, SAMPLE_ACTION_MAP);
  self->row = self->column = self->bad_episode = 0;
  self->is_shuffled = is_sampled || flag_param(call, RANDOMIZE_ACTIONS);
  self->map_key = is_sampled ? key : fixed;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  int32_t side = whole_option(call->data, SIDE);
  int32_t column = within(self->column, side);
  bool goes_right = *action == right_action(self, within(self->row, side) * side + column);
  bool is_windy = !flag_param(call, DETERMINISTIC);

  // the reward, which wind makes noisy in both bottom corners
  float reward = goes_right && column == side - 1 ? 1 : 0;
  if (is_windy && self->row == side - 1 && (column == 0 || column == side - 1)) {
    reward += shoal_key_normal(shoal_key_child(key, 0), 0);
  }
  call->reward = reward - (float)goes_right * real_param(call, MOVE_COST) / (float)side;

  // the move, which wind may hold back if it is to the right
  bool is_held = is_windy && goes_right &&
                 shoal_key_uniform(shoal_key_child(key, 1), 0, 0, 1) <= (float)(1.0 / side);
  self->bad_episode |= !goes_right && self->row == column;
  self->column = within(column + (goes_right ? !is_held : -1), side);
  self->row += self->row < INT32_MAX;
  call->terminated = self->row == side;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  int32_t side = whole_option(data, SIDE);
  size_t cells = (size_t)side * side;
  memset(outputs[0], 0, count * cells * sizeof(float));
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    float* sea = (float*)outputs[0] + i * cells;
    if (self->row >= 0 && self->row < side) sea[self->row * side + within(self->column, side)] = 1;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(row),         PART(column),  PART(bad_episode),
                                   PART(is_shuffled), PART(map_key), {NULL}};

enum { ROW, COLUMN, BAD_EPISODE, ACTION_MAPPING };
static const shoal_field fields[] = {FIELD(row, SCALAR),
                                     FIELD(column, SCALAR),
                                     FIELD(bad_episode, .choices = 2),
                                     {"action_mapping", SHOAL_INT32, .is_info = true},
                                     {NULL}};

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  if (field != ACTION_MAPPING) {
    shoal_gymnax_get(data, row, field, value);
    return;
  }
  int32_t side = whole_option(data, SIDE);
  for (int32_t cell = 0; cell < side * side; cell++) {
    ((int32_t*)value)[cell] = right_action((const state*)data->state[0] + row, cell);
  }
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t side = whole_option(data, SIDE);
  shoal_gymnax_clear(rgb);
  shoal_gymnax_draw_cell(rgb, side, side, side - 1, side - 1, GREEN);
  shoal_gymnax_draw_cell(rgb, side, side, self->row, self->column, BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  if (shoal_gymnax_check_pair(&options[MAPPING_KEY], "a JAX key or its two words", error)) {
    return SHOAL_BAD_VALUE;
  }
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  int32_t side = (int32_t)options[SIDE].number;
  for (int axis = 0; axis < 2; axis++) {
    layout->outputs[0].shape[axis] = model->fields[ACTION_MAPPING].shape[axis] = side;
  }
  model->fields[ROW].choices = side + 1;
  model->fields[COLUMN].choices = side;
  layout->time_limit_ = side;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, .range = {0, 1}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .options = {[SIDE] = SIZE("size", 8, 1, MAX_SIDE),
                [MAPPING_KEY] = {"action_mapping_key", NAN, 0, UINT32_MAX, .whole = true,
                                 .takes_none = true, .takes_pair = true},
                [DETERMINISTIC] = FLAG_PARAM("deterministic", 1),
                [SAMPLE_ACTION_MAP] = FLAG_PARAM("sample_action_map", 0),
                [MOVE_COST] = REAL_PARAM("unscaled_move_cost", 0.01),
                [RANDOMIZE_ACTIONS] = FLAG_PARAM("randomize_actions", 1)},
    .observe = observe,
    .get = get,
    .set = shoal_gymnax_set,
    .open = open_model,
    .close = free,
    .step_nanos = 35,
);
// clang-format on
