// Hex. An action is a cell, row by row from the top left, or else the swap, which is legal only as
// the second move. Reference: Pgx's hex.

#include "envs/pgx/hex_rules.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, SWAP = CELLS, ACTIONS = CELLS + 1 };

#define OBS_SHAPE SIZE, SIZE, 4
typedef bool obs_value;

typedef struct state {
  bitboard stones[2];  // by colour
  pgx_turn turn;
  uint8_t step_count;
} state;

static int32_t colour_to_move(const state* self) {
  return self->step_count & 1;
}

static bool can_swap(const state* self) {
  return self->step_count == 1;
}

static void start(state* self, pgx_draws draws) {
  (void)self, (void)draws;
}

static bool is_legal(const state* self, int32_t action) {
  return action == SWAP ? can_swap(self) : has_any(both(empty_cells(self->stones), only(action)));
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  if (action == SWAP) {
    swap_sides(self->stones);
  } else if (place_stone(self->stones, colour_to_move(self), action)) {
    pgx_end_game(call, pgx_mover(self->turn), 1);
  }
  self->step_count++;
  pgx_pass_turn(&self->turn);
}

static void write_mask(const state* self, bool* mask) {
  write_cell_flags(empty_cells(self->stones), mask);
  mask[SWAP] = can_swap(self);
}

// The planes are the player's own stones, the other's, the player's colour, and whether the next
// move may be the swap. A cell's four are written as one word, so that the loop vectorises.
static void write_obs(const state* self, int32_t player, bool* obs) {
  int32_t own = pgx_colour_of(self->turn, colour_to_move(self), player);
  uint8_t planes[2][CELLS];
  write_cell_flags(self->stones[own], (bool*)planes[0]);
  write_cell_flags(self->stones[!own], (bool*)planes[1]);
  uint32_t uniform_planes = (uint32_t)own << 16 | (uint32_t)can_swap(self) << 24;
  for (size_t cell = 0; cell < CELLS; cell++) {
    uint32_t flags = planes[0][cell] | (uint32_t)planes[1][cell] << 8 | uniform_planes;
    memcpy(obs + sizeof flags * cell, &flags, sizeof flags);
  }
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(stones, SHOAL_UINT64, (size_t)2 * WORDS),
                                   PGX_PART(step_count, SHOAL_UINT8, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD, STEP_COUNT, COLOR };

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"board", SHOAL_INT32, {SIZE, SIZE}, .range = {-1, 1}},
                                     {"step_count", SHOAL_INT32, .range = {0, CELLS + 1}},
                                     {"color", SHOAL_INT32, .choices = 2, .is_info = true},
                                     {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  if (field == BOARD) write_board(self->stones, value);
  if (field == STEP_COUNT) *(int32_t*)value = self->step_count;
  if (field == COLOR) *(int32_t*)value = colour_to_move(self);
}

static void set_fields(state* self, const void* const* values) {
  if (values[BOARD]) read_board(values[BOARD], self->stones);
  if (values[STEP_COUNT]) self->step_count = (uint8_t) * (const int32_t*)values[STEP_COUNT];
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  if (!values[BOARD] && !values[STEP_COUNT]) return SHOAL_OK;
  state game = ((const state*)data->state[0])[row];
  set_fields(&game, values);

  // Each step adds a stone, and the swap also takes black's away.
  int steps = game.step_count;
  int black = count_cells(game.stones[0]);
  int white = count_cells(game.stones[1]);
  int swaps = (steps + 1) / 2 - black;
  if (white != steps / 2 || swaps < 0 || swaps > (steps >= 2)) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "no game has %d black and %d white stones at a step_count of %d", black,
                      white, steps);
  }
  if (!game.turn.is_over && (has_won(game.stones, 0) || has_won(game.stones, 1))) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a chain on the board has already won the game");
  }
  return SHOAL_OK;
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 150);
