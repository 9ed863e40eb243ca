// FourRooms: walk through four rooms to a goal, though some moves go a random way. Reference:
// gymnax's FourRooms.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t pos[2], goal[2];  // each a row and a column
} state;

enum { USE_VISUAL_OBS, GOAL_FIXED, POS_FIXED, FAIL_PROB, RESAMPLE_INIT_POS, RESAMPLE_GOAL_POS };
enum { SIDE = 13, NUM_CELLS = SIDE * SIDE, NUM_OPEN = 104 };
enum { START_ROW = 4, START_COLUMN = 1, GOAL_ROW = 8, GOAL_COLUMN = 9 };  // unless options differ

static const char plan[] =
    "#############"
    "#.....#.....#"
    "#.....#.....#"
    "#...........#"
    "#.....#.....#"
    "#.....#.....#"
    "##.####.....#"
    "#.....###.###"
    "#.....#.....#"
    "#.....#.....#"
    "#...........#"
    "#.....#.....#"
    "#############";

static bool is_open(int32_t row, int32_t column) {
  return plan[within(row, SIDE) * SIDE + within(column, SIDE)] == '.';
}

// Writes the open cell that has `index` others before it, in reading order.
static void find_open(int32_t index, int32_t* cell) {
  int32_t at = 0;
  while (plan[at] != '.' || index-- > 0) at++;
  cell[0] = at / SIDE, cell[1] = at % SIDE;
}

// Writes the cell that an option gives, or else the usual one.
static void read_cell(const shoal_option* option, int32_t row, int32_t column, int32_t* cell) {
  cell[0] = option->is_pair ? (int32_t)option->number : row;
  cell[1] = option->is_pair ? (int32_t)option->second : column;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  read_cell(&call->data->options[GOAL_FIXED], GOAL_ROW, GOAL_COLUMN, self->goal);
  read_cell(&call->data->options[POS_FIXED], START_ROW, START_COLUMN, self->pos);
  if (flag_param(call, RESAMPLE_GOAL_POS)) {
    find_open(shoal_key_randint(shoal_key_child(key, 0), 0, 0, NUM_OPEN), self->goal);
  }
  if (flag_param(call, RESAMPLE_INIT_POS)) {
    // the last open cell is left out of the draw, and stands in for the goal
    find_open(shoal_key_randint(shoal_key_child(key, 1), 0, 0, NUM_OPEN - 1), self->pos);
    if (is_same_cell(self->pos, self->goal)) find_open(NUM_OPEN - 1, self->pos);
  }
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  // a quarter of the random moves go the intended way, so there are more of them than fail_prob
  int32_t direction = *action;
  if (shoal_key_bernoulli(shoal_key_child(key, 0), 0, real_param(call, FAIL_PROB) * 4 / 3)) {
    direction = shoal_key_randint(shoal_key_child(key, 1), 0, 0, NUM_DIRECTIONS);
  }
  int32_t row = within(self->pos[0], SIDE) + rows_moved(direction);
  int32_t column = within(self->pos[1], SIDE) + columns_moved(direction);
  if (is_open(row, column)) self->pos[0] = row, self->pos[1] = column;
  call->terminated = is_same_cell(self->pos, self->goal);
  call->reward = call->terminated;
}

// Writes a picture with a channel for the walls and one for the agent. As in gymnax, the second is
// transposed.
static void picture(const state* self, float* obs) {
  for (size_t cell = 0; cell < NUM_CELLS; cell++) {
    obs[2 * cell] = plan[cell] == '#' ? 1 : 0;
    obs[2 * cell + 1] = 0;
  }
  obs[2 * (within(self->pos[1], SIDE) * SIDE + within(self->pos[0], SIDE)) + 1] = 1;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* rows = (const state*)data->state[0] + first;
  if (whole_option(data, USE_VISUAL_OBS)) {
    for (size_t i = 0; i < count; i++) picture(&rows[i], (float*)outputs[0] + i * 2 * NUM_CELLS);
  } else {
    memcpy(outputs[0], rows, count * sizeof(state));
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(pos), PART(goal), {NULL}};

static const shoal_field fields[] = {
    FIELD(pos, PAIR, .choices = SIDE), FIELD(goal, PAIR, .choices = SIDE), {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  shoal_gymnax_clear(rgb);
  for (int32_t at = 0; at < NUM_CELLS; at++) {
    if (plan[at] == '#') shoal_gymnax_draw_cell(rgb, SIDE, SIDE, at / SIDE, at % SIDE, GREY);
  }
  shoal_gymnax_draw_cell(rgb, SIDE, SIDE, self->goal[0], self->goal[1], GREEN);
  shoal_gymnax_draw_cell(rgb, SIDE, SIDE, self->pos[0], self->pos[1], BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made;
  shoal_field* obs = &layout->outputs[0];
  for (const shoal_option* cell = &options[GOAL_FIXED]; cell <= &options[POS_FIXED]; cell++) {
    if (shoal_gymnax_check_pair(cell, "a row and a column", error)) return SHOAL_BAD_VALUE;
    // the space takes in a cell that is on the outer wall, or a goal beyond it
    obs->range[0] = fmin(obs->range[0], fmin(cell->number, cell->second));
    obs->range[1] = fmax(obs->range[1], fmax(cell->number, cell->second));
  }
  if (options[USE_VISUAL_OBS].number != 0) {
    *obs = (shoal_field){"obs", SHOAL_FLOAT32, {SIDE, SIDE, 2}, .range = {0, 1}};
  }
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_INT32, {4}, .range = {1, SIDE - 2}}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_DIRECTIONS},
    .options = {[USE_VISUAL_OBS] = {"use_visual_obs", 0, 0, 1, .whole = true},
                [GOAL_FIXED] = {"goal_fixed", NAN, -INT32_MAX, INT32_MAX, .whole = true,
                                .takes_none = true, .takes_pair = true},
                [POS_FIXED] = {"pos_fixed", NAN, 0, SIDE - 1, .whole = true, .takes_none = true,
                               .takes_pair = true},
                [FAIL_PROB] = REAL_PARAM("fail_prob", 1.0 / 3),
                [RESAMPLE_INIT_POS] = FLAG_PARAM("resample_init_pos", 0),
                [RESAMPLE_GOAL_POS] = FLAG_PARAM("resample_goal_pos", 0)},
    .observe = observe,
    .open = open_model,
    .step_nanos = 60,
);
// clang-format on
