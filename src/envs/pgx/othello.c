// Othello. An action is a square, row by row from the top left, or else a pass, which is legal only
// if no square is. Reference: Pgx's othello.

#include "envs/pgx/bits.h"
#include "envs/pgx/othello_rules.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, PASS = CELLS, ACTIONS = CELLS + 1 };

#define OBS_SHAPE SIZE, SIZE, 2
typedef bool obs_value;

typedef struct state {
  uint64_t discs[2];  // by colour
  uint64_t legal;     // the squares that the mover may take
  pgx_turn turn;
  uint8_t colour;  // to move
  uint8_t passed;  // the last move was a pass
} state;

static void find_legal_squares(state* self) {
  int32_t colour = self->colour & 1;
  self->legal = legal_squares(self->discs[colour], self->discs[!colour]);
}

static void start(state* self, pgx_draws draws) {
  (void)draws;
  memcpy(self->discs, first_discs, sizeof self->discs);
  find_legal_squares(self);
}

static bool is_legal(const state* self, int32_t action) {
  return action == PASS ? !self->legal : self->legal >> action & 1;
}

// The game ends when the board is full or has one colour. If neither player can move on any other
// board, both have to pass first.
static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  uint64_t* own = &self->discs[self->colour & 1];
  uint64_t* other = &self->discs[!(self->colour & 1)];
  uint64_t disc = action == PASS ? 0 : (uint64_t)1 << action;
  uint64_t flipped = flipped_by(disc, *own, *other);
  *own |= disc | flipped;
  *other &= ~flipped;

  if ((*own | *other) == UINT64_MAX || !*other || (self->passed && action == PASS)) {
    int lead = __builtin_popcountll(*own) - __builtin_popcountll(*other);
    pgx_end_game(call, pgx_mover(self->turn), (lead > 0) - (lead < 0));
  }
  self->passed = action == PASS;
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
  find_legal_squares(self);
}

static void write_mask(const state* self, bool* mask) {
  pgx_write_flags(self->legal, CELLS, mask);
  mask[PASS] = !self->legal;
}

// The planes are the player's own discs, and the other's.
static void write_obs(const state* self, int32_t player, bool* obs) {
  int32_t own = pgx_colour_of(self->turn, self->colour, player);
  pgx_write_two_planes(self->discs[own], self->discs[!own], CELLS, obs);
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(discs, SHOAL_UINT64, 2),
                                   PGX_PART(legal, SHOAL_UINT64, 1),
                                   PGX_PART(colour, SHOAL_UINT8, 1),
                                   PGX_PART(passed, SHOAL_UINT8, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD, TURN, PASSED };

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"board", SHOAL_INT32, {SIZE, SIZE}, .range = {-1, 1}},
                                     {"turn", SHOAL_INT32, .choices = 2},
                                     {"passed", SHOAL_BOOL},
                                     {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  if (field == BOARD) pgx_write_colours(self->discs, CELLS, value);
  if (field == TURN) *(int32_t*)value = self->colour & 1;
  if (field == PASSED) *(bool*)value = self->passed;
}

static void set_fields(state* self, const void* const* values) {
  for (int32_t colour = 0; values[BOARD] && colour < 2; colour++) {
    self->discs[colour] = pgx_cells_with(values[BOARD], CELLS, colour);
  }
  if (values[TURN]) self->colour = (uint8_t) * (const int32_t*)values[TURN];
  if (values[PASSED]) self->passed = *(const uint8_t*)values[PASSED];
  find_legal_squares(self);
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  (void)data, (void)row;
  uint64_t empty = values[BOARD] ? pgx_cells_with(values[BOARD], CELLS, -1) : 0;
  if (!(empty & (first_discs[0] | first_discs[1]))) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "one of the board's four central squares is empty");
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 80);
