// Catch: move a paddle under a falling ball. Reference: EnvPool's Catch-v0.

#include <string.h>

#include "shoal/plain.h"
#include "tabular.h"
#include "twister_column.h"

typedef struct state {
  uint16_t ball_row;
  uint16_t ball_column;
  uint16_t paddle_column;
} state;

static const shoal_part parts[] = {
    {"ball_row", SHOAL_UINT16, offsetof(state, ball_row), 1},
    {"ball_column", SHOAL_UINT16, offsetof(state, ball_column), 1},
    {"paddle_column", SHOAL_UINT16, offsetof(state, paddle_column), 1},
    {NULL}};

enum { HEIGHT, WIDTH };
enum { LEFT, STAY, RIGHT, NUM_ACTIONS };
enum { DEFAULT_HEIGHT = 10, DEFAULT_WIDTH = 5, MAX_SIDE = 4096 };

// The bound on draw_below's rejection loop. State may be arbitrary bytes, and an all-zero MT19937
// yields only 0.
enum { MAX_TRIES = 1000 };

// Draws an integer below `count` as libstdc++'s uniform_int_distribution does: it scales 32 random
// bits, and rejects the few values that would bias the result.
static uint32_t draw_below(shoal_twister* twister, uint32_t count) {
  uint64_t scaled = 0;
  for (int tries = 0; tries < MAX_TRIES; tries++) {
    scaled = (uint64_t)shoal_twister_bits(twister) * count;
    if ((uint32_t)scaled >= count || (uint32_t)scaled >= -count % count) break;
  }
  return (uint32_t)(scaled >> 32);
}

static void reset(state* self, shoal_env_call* call) {
  uint32_t width = (uint32_t)shoal_env_option(call, WIDTH);
  uint32_t column = draw_below(twister_of(call->data, call->row), width);
  *self = (state){0, (uint16_t)column, (uint16_t)(width / 2)};
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  uint32_t column = (uint32_t)(self->paddle_column + *action - STAY);
  bool is_inside = column < (uint32_t)shoal_env_option(call, WIDTH);
  self->paddle_column = (uint16_t)(self->paddle_column + (*action - STAY) * is_inside);
  self->ball_row++;
  call->terminated = self->ball_row + 1 >= shoal_env_option(call, HEIGHT);
  call->reward = call->terminated * (2 * (self->paddle_column == self->ball_column) - 1);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* rows = (const state*)data->state[0] + first;
  uint32_t height = (uint32_t)data->options[HEIGHT].number;
  uint32_t width = (uint32_t)data->options[WIDTH].number;
  size_t area = (size_t)height * width;
  float* board = memset(outputs[0], 0, count * area * sizeof *board);
  for (size_t i = 0; i < count; i++, board += area) {
    board[safe_index(rows[i].ball_row, height) * width + safe_index(rows[i].ball_column, width)] =
        1;
    board[area - width + safe_index(rows[i].paddle_column, width)] = 1;
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  layout->outputs[0].shape[0] = (int32_t)options[HEIGHT].number;
  layout->outputs[0].shape[1] = (int32_t)options[WIDTH].number;
  if (options[HEIGHT].number != DEFAULT_HEIGHT || options[WIDTH].number != DEFAULT_WIDTH) {
    // snapshots of format 1 have no options, and only this hash tells their boards apart
    layout->model_hash = (uint64_t)options[HEIGHT].number << 32 | (uint64_t)options[WIDTH].number;
  }
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Catch",
    .layout.state[0].parts = parts,
    .layout.state[1] = TWISTER_COLUMN,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, .range = {0, 1}}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[HEIGHT] = {"height", DEFAULT_HEIGHT, 2, MAX_SIDE, .whole = true,
                            .must_match = true},
                [WIDTH] = {"width", DEFAULT_WIDTH, 1, MAX_SIDE, .whole = true,
                            .must_match = true}},
    .observe = observe,
    .open = open_model,
    .seed = seed_twister,
    .reset_erases_step = true,
    .limit_hides_termination = true,
    .step_nanos = 15,
);
// clang-format on
