// The env of Go on a board of any size: its named state and its options. The including file gives
// SIZE, and ends with GO_ENV.

#ifndef SHOAL_ENVS_PGX_GO_ENV_H_
#define SHOAL_ENVS_PGX_GO_ENV_H_

#include "envs/pgx/go_game.h"

static const shoal_part parts[] = {
    PGX_TURN_PARTS,
    {"stones", SHOAL_UINT64, offsetof(state, position.stones), (size_t)2 * WORDS},
    {"in_atari", SHOAL_UINT64, offsetof(state, position.in_atari), WORDS},
    {"ko", SHOAL_INT32, offsetof(state, position.ko), 1},
    PGX_PART(passes, SHOAL_UINT8, 1),
    PGX_PART(is_superko, SHOAL_UINT8, 1),
    PGX_PART(step_count, SHOAL_UINT32, 1),
    PGX_PART(history, SHOAL_UINT16, CELLS),
    PGX_PART(hashes, SHOAL_UINT64, MAX_STEPS),
    {NULL}};

enum { BOARD = PGX_FIRST_FIELD, BOARD_HISTORY, STEP_COUNT, COLOR, KO, PASSES, IS_PSK, AREAS };

static const shoal_field fields[] = {
    PGX_TURN_FIELDS,
    {"board", SHOAL_INT32, {SIZE, SIZE}, .range = {-1, 1}},
    {"board_history", SHOAL_INT32, {HISTORY, SIZE, SIZE}, .range = {-1, 1}},
    {"step_count", SHOAL_INT32, .range = {0, MAX_STEPS}},
    {"color", SHOAL_INT32, .choices = 2, .is_info = true},
    {"ko", SHOAL_INT32, .range = {NO_KO, CELLS - 1}},
    {"consecutive_pass_count", SHOAL_INT32, .range = {0, 2}},
    {"is_psk", SHOAL_BOOL, .is_info = true},
    {"_areas", SHOAL_INT32, {2}, .range = {0, CELLS}, .is_info = true},  // by colour, for EnvPool
    {NULL}};

static void write_history(const state* self, int32_t* colours) {
  for (size_t age = 0; age < HISTORY; age++) {
    for (size_t point = 0; point < CELLS; point++) {
      int bits = self->history[point] >> 2 * age;
      *colours++ = bits & 1 ? 0 : bits & 2 ? 1 : -1;
    }
  }
}

// Replaces the latest boards of the history.
static void read_history(state* self, const int32_t* colours, size_t boards) {
  for (size_t age = 0; age < boards; age++) {
    for (size_t point = 0; point < CELLS; point++, colours++) {
      int bits = (*colours == 0) | (*colours == 1) << 1;
      self->history[point] = (uint16_t)((self->history[point] & ~(3 << 2 * age)) | bits << 2 * age);
    }
  }
}

static void write_areas(const state* self, int32_t* areas) {
  for (int32_t colour = 0; colour < 2; colour++)
    areas[colour] = count_area(&self->position, colour);
}

static void get_field(const state* self, size_t field, void* value) {
  switch (field) {
    case BOARD: write_board(self->position.stones, value); break;
    case BOARD_HISTORY: write_history(self, value); break;
    case STEP_COUNT: *(int32_t*)value = (int32_t)self->step_count; break;
    case COLOR: *(int32_t*)value = colour_to_move(self); break;
    case KO: *(int32_t*)value = self->position.ko; break;
    case PASSES: *(int32_t*)value = self->passes; break;
    case AREAS: write_areas(self, value); break;
    default: *(bool*)value = self->is_superko;
  }
}

// Returns the board that is being set, or NULL. A history starts with the present board.
static const int32_t* new_board(const void* const* values) {
  return values[BOARD] ? values[BOARD] : values[BOARD_HISTORY];
}

// A new board has no ko, unless that is set too.
static void set_fields(state* self, const void* const* values) {
  const int32_t* board = new_board(values);
  if (board) {
    read_board(board, self->position.stones);
    find_ataris(&self->position);
    self->position.ko = NO_KO;
    read_history(self, board, 1);
  }
  if (values[BOARD_HISTORY]) read_history(self, values[BOARD_HISTORY], HISTORY);
  if (values[STEP_COUNT]) self->step_count = *(const uint32_t*)values[STEP_COUNT];
  if (values[KO]) self->position.ko = *(const int32_t*)values[KO];
  if (values[PASSES]) self->passes = (uint8_t) * (const int32_t*)values[PASSES];
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  const int32_t* board = new_board(values);
  if (values[BOARD_HISTORY] && memcmp(board, values[BOARD_HISTORY], CELLS * sizeof *board) != 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "board_history must start with the board");
  }

  go_position position = ((const state*)data->state[0])[row].position;
  if (board) read_board(board, position.stones);
  int point = board ? first_cell(stones_without_liberty(position.stones)) : -1;
  if (point >= 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the chain at row %d, column %d has no liberty",
                      point / SIZE, point % SIZE);
  }

  bitboard ko = only(values[KO] ? *(const int32_t*)values[KO] : NO_KO);
  bitboard empty = empty_cells(position.stones);
  if (has_any(without(ko, empty)) || has_any(both(neighbours(ko), empty))) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "ko must be -1, or an empty point with stones on every side");
  }
  return SHOAL_OK;
}

#include "envs/pgx/outline.h"

_Static_assert(KOMI == FIELDS_AS_INFO + 1, "Go's options follow those of every game");

// Defines the file's env. The limit of steps is at most Pgx's default, which sizes `hashes`.
// clang-format off
#define GO_ENV(...)                                                                      \
  PGX_ENV(.options[KOMI] = {"komi", 7.5},                                                \
          .options[MAX_TERMINAL_STEPS] = {"max_terminal_steps", MAX_STEPS, 1, MAX_STEPS, \
                                          .whole = true, .takes_none = true},            \
          .check_set = check_set, __VA_ARGS__)
// clang-format on

#endif  // SHOAL_ENVS_PGX_GO_ENV_H_
