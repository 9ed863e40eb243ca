// MetaMaze: seeing only the nearest cells, find a hidden goal among a lattice of pillars. Reaching
// it pays, and moves the agent to a random cell to find it again. Reference: gymnax's MetaMaze.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t pos[2], goal[2];  // each a row and a column, which count the border
  int32_t last_action;
  float last_reward;
  float clock;
  uint32_t time;
} state;

enum { MAZE_SIZE, RF_SIZE, REWARD, PUNISHMENT, NORMALIZE_TIME };
enum { NUM_EXTRAS = NUM_DIRECTIONS + 2 };  // the elements of an observation after the view

// The maze's measures, in cells. It has a pillar wherever the row and the column within the border
// are both odd.
typedef struct maze {
  int32_t inner;   // the side within the border
  int32_t view;    // the side of what the agent sees
  int32_t border;  // the thickness of the outer wall, which is as far as the agent sees
  int32_t side;
} maze;

static maze maze_of(const shoal_option* options) {
  int32_t inner = (int32_t)options[MAZE_SIZE].number;
  int32_t view = (int32_t)options[RF_SIZE].number;
  maze made = {inner, view, view / 2, inner + view - 1};
  return made;
}

static bool is_open(maze map, int32_t row, int32_t column) {
  uint32_t y = (uint32_t)(row - map.border);
  uint32_t x = (uint32_t)(column - map.border);
  return (y < (uint32_t)map.inner) & (x < (uint32_t)map.inner) & !(y & x & 1);
}

// Draws an open cell. In reading order, a whole row alternates with one between pillars.
static void draw_open(maze map, shoal_key key, int32_t* cell) {
  int32_t pillars = map.inner / 2;  // in a row that has any
  int32_t index = shoal_key_randint(key, 0, 0, map.inner * map.inner - pillars * pillars);
  int32_t in_two_rows = 2 * map.inner - pillars;
  int32_t place = index % in_two_rows;
  bool is_between_pillars = place >= map.inner;
  cell[0] = map.border + 2 * (index / in_two_rows) + is_between_pillars;
  cell[1] = map.border + (is_between_pillars ? 2 * (place - map.inner) : place);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  maze map = maze_of(call->data->options);
  draw_open(map, key, self->goal);

  // gymnax's start is the centre only for a view of 3, and may be in a pillar or the border
  self->pos[0] = self->pos[1] = map.side / 2 + map.border - 1;
  self->last_action = 0;
  self->last_reward = 0;
  self->time = 0;
  self->clock = clock_of(0, flag_param(call, NORMALIZE_TIME));
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  maze map = maze_of(call->data->options);
  int32_t row = within(self->pos[0], map.side) + rows_moved(*action);
  int32_t column = within(self->pos[1], map.side) + columns_moved(*action);
  bool is_blocked = !is_open(map, row, column);
  self->pos[0] = is_blocked ? self->pos[0] : row;
  self->pos[1] = is_blocked ? self->pos[1] : column;

  // the episode ends only if the cell that the agent is moved to is the goal again
  bool has_arrived = is_same_cell(self->pos, self->goal);
  if (has_arrived) draw_open(map, key, self->pos);
  call->terminated = is_same_cell(self->pos, self->goal);

  self->last_action = *action;
  self->last_reward = (float)has_arrived * real_param(call, REWARD) +
                      (float)is_blocked * real_param(call, PUNISHMENT);
  self->clock = clock_of(++self->time, flag_param(call, NORMALIZE_TIME));
  call->reward = self->last_reward;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  maze map = maze_of(data->options);
  float* obs = (float*)outputs[0];
  for (size_t i = 0; i < count; i++) {
    // the view stays within the map, even from a start in the border
    const state* self = (const state*)data->state[0] + first + i;
    int32_t top = within(within(self->pos[0], map.side) - map.border, map.inner);
    int32_t left = within(within(self->pos[1], map.side) - map.border, map.inner);
    for (int32_t y = top; y < top + map.view; y++) {
      for (int32_t x = left; x < left + map.view; x++) *obs++ = (float)!is_open(map, y, x);
    }
    for (int32_t a = 0; a < NUM_DIRECTIONS; a++) *obs++ = (float)(a == self->last_action);
    *obs++ = self->last_reward;
    *obs++ = self->clock;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {
    PART(pos), PART(goal), PART(last_action), PART(last_reward), PART(clock), PART(time), {NULL}};

static const shoal_field fields[] = {FIELD(pos, PAIR), FIELD(goal, PAIR), {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  maze map = maze_of(data->options);
  shoal_gymnax_clear(rgb);
  for (int32_t y = 0; y < map.side; y++) {
    for (int32_t x = 0; x < map.side; x++) {
      if (!is_open(map, y, x)) shoal_gymnax_draw_cell(rgb, map.side, map.side, y, x, GREY);
    }
  }
  shoal_gymnax_draw_cell(rgb, map.side, map.side, self->goal[0], self->goal[1], GREEN);
  shoal_gymnax_draw_cell(rgb, map.side, map.side, self->pos[0], self->pos[1], BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  for (const shoal_option* size = &options[MAZE_SIZE]; size <= &options[RF_SIZE]; size++) {
    if ((int32_t)size->number % 2) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "option %s must be odd, not %g", size->name,
                      size->number);
  }
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  maze map = maze_of(options);
  for (shoal_field* cell = model->fields; cell->name; cell++) {
    cell->range[0] = map.border, cell->range[1] = map.side - 1;
  }
  layout->outputs[0].shape[0] = map.view * map.view + NUM_EXTRAS;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, ANY_FLOAT}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_DIRECTIONS},
    .options = {[MAZE_SIZE] = SIZE("maze_size", 9, 1, MAX_SIDE),
                [RF_SIZE] = SIZE("rf_size", 3, 3, MAX_SIDE),
                [REWARD] = REAL_PARAM("reward", 10),
                [PUNISHMENT] = REAL_PARAM("punishment", 0),
                [NORMALIZE_TIME] = FLAG_PARAM("normalize_time", 0)},
    .observe = observe,
    .open = open_model,
    .close = free,
    .step_nanos = 40,
);
// clang-format on
