// A game of two in which each move adds a stone, and a line of one colour wins: tic-tac-toe and
// connect four. The including file gives ROWS, COLUMNS, LINE (the stones in one), and ACTIONS.
//
// The board is a bitboard for each colour, row by row from the top left.

#ifndef SHOAL_ENVS_PGX_IN_A_ROW_H_
#define SHOAL_ENVS_PGX_IN_A_ROW_H_

#include "envs/pgx/bits.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, CELLS = ROWS * COLUMNS };

#define OBS_SHAPE ROWS, COLUMNS, 2
typedef bool obs_value;

typedef struct state {
  uint64_t stones[2];  // by colour
  pgx_turn turn;
  uint8_t colour;  // to move
} state;

static const uint64_t board = ((uint64_t)1 << CELLS) - 1;
static const uint64_t first_column = (((uint64_t)1 << CELLS) - 1) / ((1 << COLUMNS) - 1);

static uint64_t empty_cells(const state* self) {
  return board & ~(self->stones[0] | self->stones[1]);
}

// Returns the stones that start a line whose cells are `stride` bits apart, if it may wrap around.
static uint64_t line_starts(uint64_t stones, int stride) {
  uint64_t starts = stones;
  for (int i = 1; i < LINE; i++) starts &= stones >> i * stride;
  return starts;
}

static bool has_line(uint64_t stones) {
  uint64_t room_on_right = first_column * ((1 << (COLUMNS - LINE + 1)) - 1);
  uint64_t room_on_left = room_on_right << (LINE - 1);
  return line_starts(stones, COLUMNS) |
         (room_on_right & (line_starts(stones, 1) | line_starts(stones, COLUMNS + 1))) |
         (room_on_left & line_starts(stones, COLUMNS - 1));
}

static void start(state* self, pgx_draws draws) {
  (void)self, (void)draws;
}

// Puts the mover's stone in a cell, which is given as its bit.
static void add_stone(state* self, uint64_t cell, shoal_env_call* call) {
  bool wins = has_line(self->stones[self->colour & 1] |= cell);
  pgx_end_game_if(wins | !empty_cells(self), call, pgx_mover(self->turn), wins);
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
}

// The planes are the player's own stones, and the other's.
static void write_obs(const state* self, int32_t player, bool* obs) {
  int32_t own = pgx_colour_of(self->turn, self->colour, player);
  pgx_write_two_planes(self->stones[own], self->stones[!own], CELLS, obs);
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {
    PGX_TURN_PARTS, PGX_PART(stones, SHOAL_UINT64, 2), PGX_PART(colour, SHOAL_UINT8, 1), {NULL}};

enum { BOARD = PGX_FIRST_FIELD, COLOR };

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"board", SHOAL_INT32, {ROWS, COLUMNS}, .range = {-1, 1}},
                                     {"color", SHOAL_INT32, .choices = 2},
                                     {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  if (field == BOARD) pgx_write_colours(self->stones, CELLS, value);
  if (field == COLOR) *(int32_t*)value = self->colour & 1;
}

static void set_fields(state* self, const void* const* values) {
  for (int32_t colour = 0; values[BOARD] && colour < 2; colour++) {
    self->stones[colour] = pgx_cells_with(values[BOARD], CELLS, colour);
  }
  if (values[COLOR]) self->colour = (uint8_t) * (const int32_t*)values[COLOR];
}

// Refuses a board on which a game that goes on would be over.
static shoal_status check_board(const state* self, const int32_t* cells, shoal_error* error) {
  if (!cells || self->turn.is_over) return SHOAL_OK;
  if (has_line(pgx_cells_with(cells, CELLS, 0)) || has_line(pgx_cells_with(cells, CELLS, 1))) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the board has %d in a row, so it is won already; an empty cell is -1", LINE);
  }
  if (pgx_cells_with(cells, CELLS, -1)) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the board is full; an empty cell is -1");
}

#endif  // SHOAL_ENVS_PGX_IN_A_ROW_H_
