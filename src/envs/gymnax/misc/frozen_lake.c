// FrozenLake: cross slippery ice to the goal without falling into a hole. Reference: gymnax's
// FrozenLake.
//
// A portable env sees only options that are numbers. So Python gives a custom map as pairs: its
// shape, the cells of its start and its goal, and words with a bit for each hole.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t position;  // row * columns + column
  float chance;      // of the way that the last move went, for info["p"]
} state;

enum { MAP_NAME, IS_SLIPPERY, SUCCESS_RATE, GOAL_REWARD, HOLE_REWARD, ICE_REWARD };
enum { SHAPE = ICE_REWARD + 1, ENDS, FIRST_HOLES };
enum { NUM_HOLE_PAIRS = SHOAL_MAX_FIELDS - FIRST_HOLES, WORD_BITS = 48 };
enum { MAX_CELLS = NUM_HOLE_PAIRS * 2 * WORD_BITS };
enum { SMALL_MAP, LARGE_MAP };

typedef struct lake {
  int32_t rows, columns;
  int32_t start, goal;
} lake;

static lake lake_of(const shoal_option* options) {
  int32_t side = options[MAP_NAME].number == LARGE_MAP ? 8 : 4;
  lake named = {side, side, 0, side * side - 1};
  lake custom = {(int32_t)options[SHAPE].number, (int32_t)options[SHAPE].second,
                 (int32_t)options[ENDS].number, (int32_t)options[ENDS].second};
  return options[SHAPE].is_pair ? custom : named;
}

// Returns a custom map's word of holes.
static uint64_t word_of_holes(const shoal_option* options, int32_t index) {
#ifdef __CUDACC__
  // with constant indices, the options fold into the kernel
  double word = 0;
#pragma unroll
  for (int i = 0; i < NUM_HOLE_PAIRS; i++) {
    word = index == 2 * i ? options[FIRST_HOLES + i].number : word;
    word = index == 2 * i + 1 ? options[FIRST_HOLES + i].second : word;
  }
  return (uint64_t)word;
#else
  const shoal_option* pair = &options[FIRST_HOLES + index / 2];
  return (uint64_t)(index % 2 ? pair->second : pair->number);
#endif
}

static bool is_hole(const shoal_option* options, int32_t cell) {
  if (options[SHAPE].is_pair)
    return word_of_holes(options, cell / WORD_BITS) >> cell % WORD_BITS & 1;
  const uint64_t one = 1;
  const uint64_t small = one << 5 | one << 7 | one << 11 | one << 12;
  const uint64_t large = one << 19 | one << 29 | one << 35 | one << 41 | one << 42 | one << 46 |
                         one << 49 | one << 52 | one << 54 | one << 59;
  return (options[MAP_NAME].number == LARGE_MAP ? large : small) >> cell & 1;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  self->position = lake_of(call->data->options).start;
  self->chance = 0;
}

// Returns the action that takes effect, which on slippery ice may be one to either side.
static int32_t slip(state* self, int32_t action, shoal_key key, const shoal_option* options) {
  self->chance = 1;
  if (options[IS_SLIPPERY].number == 0) return action;
  double rate = options[SUCCESS_RATE].number;
  bool holds = shoal_key_bernoulli(shoal_key_child(key, 1), 0, (float)rate);
  self->chance = (float)(holds ? rate : (1 - rate) / 2);
  if (holds) return action;
  return (action + (shoal_key_randint(shoal_key_child(key, 0), 0, 0, 2) ? 1 : 3)) % NUM_DIRECTIONS;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  const shoal_option* options = call->data->options;
  lake map = lake_of(options);
  int32_t from = within(self->position, map.rows * map.columns);
  int32_t direction = LEFT - slip(self, *action, key, options);  // left, down, right and up
  int32_t row = within(from / map.columns + rows_moved(direction), map.rows);
  int32_t column = within(from % map.columns + columns_moved(direction), map.columns);
  self->position = row * map.columns + column;

  bool has_fallen = is_hole(options, self->position);
  double otherwise = has_fallen ? options[HOLE_REWARD].number : options[ICE_REWARD].number;
  call->reward = (float)(self->position == map.goal ? options[GOAL_REWARD].number : otherwise);
  call->terminated = has_fallen || self->position == map.goal;
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(position), PART(chance), {NULL}};

static const shoal_field fields[] = {FIELD(position, SCALAR), {NULL}};

static const char* const map_names[] = {[SMALL_MAP] = "4x4", [LARGE_MAP] = "8x8", NULL};

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  lake map = lake_of(data->options);
  shoal_gymnax_clear(rgb);
  for (int32_t cell = 0; cell < map.rows * map.columns; cell++) {
    uint32_t ground = cell == map.goal ? GREEN : is_hole(data->options, cell) ? GREY : WHITE;
    shoal_gymnax_draw_cell(rgb, map.rows, map.columns, cell / map.columns, cell % map.columns,
                           cell == self->position ? BLUE : ground);
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  lake map = lake_of(options);
  int32_t cells = map.rows * map.columns;
  if (cells > MAX_CELLS || map.start >= cells || map.goal >= cells) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "a map must have at most %d cells, with its start and its goal among them",
                      MAX_CELLS);
  }
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  layout->outputs[0].choices = model->fields[0].choices = cells;
  layout->time_limit_ = map.rows == 8 && map.columns == 8 ? 200 : 100;
  return SHOAL_OK;
}
#endif

// clang-format off
#define REWARD(name, preset) {name, preset, -FLT_MAX, FLT_MAX}
#define HOLES(index) {"_holes" #index, 0, 0, 0x1p48 - 1, .whole = true, .takes_pair = true}
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_INT32, SHOAL_MEMBER(state, position)},
                       {"p", SHOAL_FLOAT32, .is_info = true, .is_step_only = true,
                        SHOAL_MEMBER(state, chance)}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_DIRECTIONS},
    .options = {[MAP_NAME] = {"map_name", .words = map_names, .must_match = true},
                [IS_SLIPPERY] = {"is_slippery", 1, 0, 1, .whole = true},
                [SUCCESS_RATE] = {"success_rate", 1.0 / 3, 0, 1},
                [GOAL_REWARD] = REWARD("_goal_reward", 1),
                [HOLE_REWARD] = REWARD("_hole_reward", 0),
                [ICE_REWARD] = REWARD("_ice_reward", 0),
                [SHAPE] = {"_desc_shape", 1, 1, MAX_CELLS, .whole = true, .takes_pair = true,
                           .must_match = true},
                [ENDS] = {"_desc_ends", 0, 0, MAX_CELLS, .whole = true, .takes_pair = true},
                [FIRST_HOLES] = HOLES(0), HOLES(1), HOLES(2), HOLES(3), HOLES(4), HOLES(5),
                HOLES(6), HOLES(7), HOLES(8), HOLES(9), HOLES(10), HOLES(11), HOLES(12), HOLES(13),
                HOLES(14), HOLES(15), HOLES(16), HOLES(17), HOLES(18), HOLES(19), HOLES(20),
                HOLES(21), HOLES(22), HOLES(23)},
    .open = open_model,
    .close = free,
    .step_nanos = 70,
);
// clang-format on
