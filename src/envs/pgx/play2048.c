// 2048, for one player, whose rules are in play2048.h. The actions are left, up, right and down,
// and the reward is the sum of the tiles that a move makes by merging. Reference: Pgx's 2048.

#include "envs/pgx/play2048.h"

#include "envs/pgx/bits.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 1, ACTIONS = DIRECTIONS, EXPONENTS = 31 };

#define OBS_SHAPE SIDE, SIDE, EXPONENTS
#define HAS_CHANCE_MOVES 1
typedef bool obs_value;

typedef struct state {
  uint8_t board[CELLS];
  pgx_turn turn;
  uint8_t directions;  // the board's find_directions, which a step needs three times
} state;

static void start(state* self, pgx_draws draws) {
  for (uint32_t tile = 0; tile < 2; tile++) add_tile(self->board, shoal_key_child(draws.key, tile));
  self->directions = find_directions(self->board);
}

static bool is_legal(const state* self, int32_t action) {
  return self->directions >> action & 1;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  call->rewards[0] = slide(self->board, action);
  add_tile(self->board, key);
  self->directions = find_directions(self->board);
  call->terminated = !self->directions;
}

static void write_mask(const state* self, bool* mask) {
  pgx_write_flags(self->directions, ACTIONS, mask);
}

// Each cell's exponent is one-hot. Copying a window of a table is faster than clearing and marking.
static void write_obs(const state* self, int32_t player, bool* obs) {
  (void)player;
  static const bool one_hot[2 * EXPONENTS] = {[EXPONENTS] = true};
  for (size_t cell = 0; cell < CELLS; cell++) {
    size_t exponent = self->board[cell] < EXPONENTS ? self->board[cell] : 0;
    memcpy(obs + cell * EXPONENTS, one_hot + EXPONENTS - exponent, EXPONENTS);
  }
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(board, SHOAL_UINT8, CELLS),
                                   PGX_PART(directions, SHOAL_UINT8, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD };

static const shoal_field fields[] = {
    PGX_TURN_FIELDS, {"board", SHOAL_INT32, {SIDE, SIDE}, .range = {0, EXPONENTS - 1}}, {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  (void)field;
  for (int cell = 0; cell < CELLS; cell++) ((int32_t*)value)[cell] = self->board[cell];
}

static void set_fields(state* self, const void* const* values) {
  const int32_t* board = values[BOARD];
  if (!board) return;
  for (int cell = 0; cell < CELLS; cell++) self->board[cell] = (uint8_t)board[cell];
  self->directions = find_directions(self->board);
}

// A sum below 2**31 stays so, since the sums just below that need more tiles than there are cells.
static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  const int32_t* board = values[BOARD];
  if (!board) return SHOAL_OK;
  int64_t sum = 0;
  for (int cell = 0; cell < CELLS; cell++) sum += board[cell] ? (int64_t)1 << board[cell] : 0;
  if (!sum) return shoal_fail(error, SHOAL_BAD_VALUE, "the board has no tile");
  if (sum > INT32_MAX) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "the board's tiles add up to 2**31 or more, and could merge into one that the "
        "observation cannot show");
  }

  state game = ((const state*)data->state[0])[row];
  set_fields(&game, values);
  if (game.turn.is_over || find_directions(game.board)) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "no tile can move, so the game would be over");
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 150);
