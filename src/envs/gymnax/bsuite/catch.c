// Catch: move a paddle along the bottom row, to be under a falling ball when it lands. Reference:
// gymnax's Catch.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t ball_x, ball_y, paddle_x;
  int32_t has_landed;  // a step past the end of an episode drops another ball
} state;

enum { ROWS, COLUMNS };
enum { GO_LEFT, STAY, GO_RIGHT, NUM_ACTIONS };

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  int32_t columns = whole_option(call->data, COLUMNS);
  self->ball_x = shoal_key_randint(key, 0, 0, columns);
  self->ball_y = 0;
  self->paddle_x = columns / 2;
  self->has_landed = false;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  int32_t columns = whole_option(call->data, COLUMNS);
  if (self->has_landed) {
    reset(self, key, call);
  } else {
    self->paddle_x = within(within(self->paddle_x, columns) + *action - STAY, columns);
    self->ball_y += self->ball_y < INT32_MAX;
  }
  self->has_landed = call->terminated = self->ball_y == whole_option(call->data, ROWS) - 1;
  if (self->has_landed) call->reward = self->paddle_x == self->ball_x ? 1 : -1;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  int32_t rows = whole_option(data, ROWS);
  int32_t columns = whole_option(data, COLUMNS);
  size_t cells = (size_t)rows * columns;
  memset(outputs[0], 0, count * cells * sizeof(float));
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    float* board = (float*)outputs[0] + i * cells;
    // on a board of one row, the ball starts at the bottom and so falls out of sight
    if (self->ball_y >= 0 && self->ball_y < rows) {
      board[self->ball_y * columns + within(self->ball_x, columns)] = 1;
    }
    board[(rows - 1) * columns + within(self->paddle_x, columns)] = 1;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {
    PART(ball_x), PART(ball_y), PART(paddle_x), PART(has_landed), {NULL}};

enum { BALL_X, BALL_Y, PADDLE_X };
static const shoal_field fields[] = {
    FIELD(ball_x, SCALAR), FIELD(ball_y, SCALAR), FIELD(paddle_x, SCALAR), {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t rows = whole_option(data, ROWS);
  int32_t columns = whole_option(data, COLUMNS);
  shoal_gymnax_clear(rgb);
  for (int32_t y = 0; y < rows; y++) {
    shoal_gymnax_draw_cell(rgb, rows, columns, y, -1, GREY);
    shoal_gymnax_draw_cell(rgb, rows, columns, y, columns, GREY);
  }
  shoal_gymnax_draw_cell(rgb, rows, columns, rows - 1, self->paddle_x, BLUE);
  shoal_gymnax_draw_cell(rgb, rows, columns, self->ball_y, self->ball_x, WHITE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  int32_t columns = (int32_t)options[COLUMNS].number;
  layout->outputs[0].shape[0] = model->fields[BALL_Y].choices = (int32_t)options[ROWS].number;
  layout->outputs[0].shape[1] = columns;
  model->fields[BALL_X].choices = model->fields[PADDLE_X].choices = columns;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, .range = {0, 1}}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[ROWS] = SIZE("rows", 10, 1, MAX_SIDE),
                [COLUMNS] = SIZE("columns", 5, 1, MAX_SIDE)},
    .observe = observe,
    .open = open_model,
    .close = free,
    .step_nanos = 25,
);
// clang-format on
