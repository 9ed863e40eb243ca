// Snake: eat apples and grow, without running into a wall or the snake's own body. Reference:
// gymnax's Snake.

#include "envs/gymnax/gymnax.h"

// The board is in the ARRAY column. Each cell has the number of moves for which the snake will stay
// on it: its length at the head, 1 at the tail, and 0 where it is not.
typedef struct state {
  int32_t head[2], apple[2];  // each a row and a column
  int32_t direction;
  int32_t length;
  int32_t reported_length;  // for info["length"], which is 0 until the first step
} state;

enum { HEIGHT, WIDTH, REWARD_APPLE, REWARD_DEATH, REWARD_STEP };
enum { BODY, HEAD, APPLE, NUM_CHANNELS };
enum { MAX_CELLS = 0xfffe };  // so that a cell holds any length

static int32_t count_cells(const shoal_data* data) {
  return whole_option(data, HEIGHT) * whole_option(data, WIDTH);
}

static uint16_t* board_of(const shoal_data* data, size_t row) {
  return (uint16_t*)data->state[ARRAY] + row * count_cells(data);
}

static int32_t index_of(const shoal_data* data, const int32_t* cell) {
  int32_t width = whole_option(data, WIDTH);
  return within(cell[0], whole_option(data, HEIGHT)) * width + within(cell[1], width);
}

static void put_apple(state* self, const shoal_data* data, int32_t index) {
  self->apple[0] = index / whole_option(data, WIDTH);
  self->apple[1] = index % whole_option(data, WIDTH);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  const shoal_data* data = call->data;
  self->head[0] = shoal_key_randint(shoal_key_child(key, 0), 0, 0, whole_option(data, HEIGHT));
  self->head[1] = shoal_key_randint(shoal_key_child(key, 1), 0, 0, whole_option(data, WIDTH));
  self->direction = shoal_key_randint(shoal_key_child(key, 2), 0, 0, NUM_DIRECTIONS);
  self->length = 1;
  self->reported_length = 0;

  int32_t cells = count_cells(data);
  int32_t head = index_of(data, self->head);
  uint16_t* board = board_of(data, call->row);
  for (int32_t i = 0; i < cells; i++) board[i] = 0;
  board[head] = 1;
  int32_t apple = shoal_key_randint(shoal_key_child(key, 3), 0, 0, cells - 1);
  put_apple(self, data, apple + (apple >= head));
}

// Puts the apple on a free cell, or anywhere if there is none. The draw is a weighted choice, whose
// rounding decides the cell now and then.
static void grow_apple(state* self, shoal_key key, const shoal_env_call* call) {
  int32_t cells = count_cells(call->data);
  const uint16_t* board = board_of(call->data, call->row);
  int32_t num_free = 0;
  for (int32_t i = 0; i < cells; i++) num_free += !board[i];

  float* weights = (float*)call->data->state[WORK] + call->row * cells;
  float weight = 1 / (float)(num_free ? num_free : cells);
  for (int32_t i = 0; i < cells; i++) weights[i] = board[i] && num_free ? 0 : weight;
  shoal_running_sums(weights, (uint32_t)cells);
  put_apple(self, call->data, (int32_t)shoal_key_choice(key, 0, weights, (uint32_t)cells));
  for (int32_t i = 0; i < cells; i++) weights[i] = 0;  // so that equal games have equal states
}

// Turns and moves the head. Returns false if that would leave the board, and then stays.
static bool move_head(state* self, int32_t action, const shoal_data* data) {
  bool reverses = self->length > 1 && (action ^ self->direction) == 2;
  self->direction = reverses ? self->direction : action;
  int32_t height = whole_option(data, HEIGHT);
  int32_t width = whole_option(data, WIDTH);
  int32_t row = within(self->head[0], height) + rows_moved(self->direction);
  int32_t column = within(self->head[1], width) + columns_moved(self->direction);
  self->head[0] = within(row, height), self->head[1] = within(column, width);
  return self->head[0] == row && self->head[1] == column;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  int32_t cells = count_cells(call->data);
  uint16_t* board = board_of(call->data, call->row);
  bool has_moved = move_head(self, *action, call->data);
  bool is_on_apple = is_same_cell(self->head, self->apple);
  bool eats = has_moved && is_on_apple;

  // the tail moves first, so the head may take its place
  if (!eats) {
    for (int32_t i = 0; i < cells; i++) board[i] -= board[i] > 0;
  }
  uint16_t* under_head = &board[index_of(call->data, self->head)];
  bool dies = !has_moved || *under_head;
  self->length = self->reported_length = within(self->length, MAX_CELLS + 1) + eats;
  *under_head = (uint16_t)self->length;

  if (is_on_apple && self->length < cells) grow_apple(self, key, call);
  call->reward = (float)eats * real_param(call, REWARD_APPLE) +
                 (float)dies * real_param(call, REWARD_DEATH) + real_param(call, REWARD_STEP);
  call->terminated = dies || self->length >= cells;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  size_t cells = (size_t)count_cells(data);
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    const uint16_t* board = board_of(data, first + i);
    float* obs = (float*)outputs[0] + i * cells * NUM_CHANNELS;
    for (size_t cell = 0; cell < cells; cell++) {
      obs[cell * NUM_CHANNELS + BODY] = board[cell] ? 1 : 0;
      obs[cell * NUM_CHANNELS + HEAD] = obs[cell * NUM_CHANNELS + APPLE] = 0;
    }
    obs[index_of(data, self->head) * NUM_CHANNELS + BODY] -= 1;
    obs[index_of(data, self->head) * NUM_CHANNELS + HEAD] = 1;
    obs[index_of(data, self->apple) * NUM_CHANNELS + APPLE] = 1;
    ((int32_t*)outputs[1])[i] = self->reported_length;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(head),   PART(apple),           PART(direction),
                                   PART(length), PART(reported_length), {NULL}};

enum { HEAD_FIELD, APPLE_FIELD, DIRECTION_FIELD, LENGTH_FIELD, BOARD_FIELD };
static const shoal_field fields[] = {FIELD(head, PAIR),
                                     FIELD(apple, PAIR),
                                     FIELD(direction, .choices = NUM_DIRECTIONS),
                                     FIELD(length, .range = {1}),
                                     {"board", SHOAL_UINT16},
                                     {NULL}};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t height = whole_option(data, HEIGHT);
  int32_t width = whole_option(data, WIDTH);
  shoal_gymnax_clear(rgb);
  for (int32_t i = 0; i < height * width; i++) {
    uint32_t colour = board_of(data, row)[i] ? GREEN : GREY;
    shoal_gymnax_draw_cell(rgb, height, width, i / width, i % width, colour);
  }
  shoal_gymnax_draw_cell(rgb, height, width, self->apple[0], self->apple[1], RED);
  shoal_gymnax_draw_cell(rgb, height, width, self->head[0], self->head[1], BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  int32_t height = (int32_t)options[HEIGHT].number;
  int32_t width = (int32_t)options[WIDTH].number;
  if (height * width > MAX_CELLS) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "height * width must be at most %d, not %d",
                      MAX_CELLS, height * width);
  }
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  layout->outputs[0].shape[0] = model->extent[0] = height;
  layout->outputs[0].shape[1] = model->extent[1] = width;
  layout->state[WORK].shape[0] = height * width;
  shoal_gymnax_shape_array(model, layout, BOARD_FIELD, height, width);
  model->fields[HEAD_FIELD].each_choices = model->fields[APPLE_FIELD].each_choices = model->extent;
  model->fields[LENGTH_FIELD].range[1] = height * width;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.state[ARRAY] = {"board", SHOAL_UINT16},
    .layout.state[WORK] = {"weights", SHOAL_FLOAT32},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {0, 0, NUM_CHANNELS}, .range = {0, 1}},
                       {"length", SHOAL_INT32, .is_info = true, .is_step_only = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_DIRECTIONS},
    .options = {[HEIGHT] = SIZE("height", 10, 2, MAX_SIDE),
                [WIDTH] = SIZE("width", 10, 2, MAX_SIDE),
                [REWARD_APPLE] = REAL_PARAM("reward_apple", 1),
                [REWARD_DEATH] = REAL_PARAM("reward_death", -1),
                [REWARD_STEP] = REAL_PARAM("reward_step", 0)},
    .observe = observe,
    .get = shoal_gymnax_get,
    .set = shoal_gymnax_set,
    .open = open_model,
    .close = free,
    .step_nanos = 120,
);
// clang-format on
