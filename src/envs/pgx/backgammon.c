// Backgammon, whose rules are in backgammon.h. An action is 6 * source + die, and a player keeps
// the turn until its dice are used or it passes. Reference: Pgx's backgammon.

#include "envs/pgx/backgammon.h"

#include "envs/pgx/turn.h"

enum { PLAYERS = 2, ACTIONS = SOURCES * FACES };

#define OBS_SHAPE (PLACES + FACES)
#define HAS_DEAL 1
#define HAS_CHANCE_MOVES 1
#define ILLEGAL_MOVE_PENALTY 3.0
typedef int32_t obs_value;

typedef struct state {
  int8_t board[PLACES];
  pgx_turn turn;
  roll rolled;
  uint8_t colour;  // to move; it matters only to a picture of the board
} state;

// The opening roll is one of the 30 that are not doubles.
static inline uint32_t draw_deal(shoal_key key) {
  return (uint32_t)shoal_key_randint(key, 0, 0, FACES * (FACES - 1));
}

// The higher die of the opening roll picks the colour.
static void start(state* self, pgx_draws draws) {
  static const int8_t opening[PLACES] = {
      [0] = 2, [11] = 5, [16] = 3, [18] = 5, [23] = -2, [12] = -5, [7] = -3, [5] = -5};
  memcpy(self->board, opening, PLACES);
  int32_t pair = (int32_t)draws.deal;
  int32_t first = pair / (FACES - 1);
  int32_t second = pair % (FACES - 1);
  self->colour = second >= first;
  self->rolled = new_roll(first, second + self->colour);
}

// A pass is legal, with any die, only when no move is.
static bool is_legal(const state* self, int32_t action) {
  uint32_t sources[2];
  if (!find_moves(self->board, self->rolled, sources)) return action / FACES == PASS;
  uint32_t of_die = 0;
  for (int32_t slot = 0; slot < 2; slot++) {
    of_die |= die_in(self->rolled, slot) == action % FACES ? sources[slot] : 0;
  }
  return of_die >> action / FACES & 1;
}

static void start_next_turn(state* self, shoal_key key) {
  turn_around(self->board);
  self->rolled = new_roll(shoal_key_randint(key, 0, 0, FACES), shoal_key_randint(key, 1, 0, FACES));
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  bool passes = action / FACES == PASS;
  if (!passes) {
    move_checker(self->board, action / FACES, action % FACES);
    use_die(&self->rolled, action % FACES);
  }
  if (self->board[OFF] == CHECKERS) {
    pgx_end_game(call, pgx_mover(self->turn), score_win(self->board));
  } else if (passes || !self->rolled.unplayed) {
    start_next_turn(self, key);
  }
}

static void write_mask(const state* self, bool* mask) {
  uint32_t sources[2];
  memset(mask, false, ACTIONS);
  memset(mask, !find_moves(self->board, self->rolled, sources), FACES);
  for (int32_t slot = 0; slot < 2; slot++) {
    for (uint32_t left = sources[slot]; left; left &= left - 1) {
      mask[__builtin_ctz(left) * FACES + die_in(self->rolled, slot)] = true;
    }
  }
}

static void write_board(const state* self, int32_t* counts) {
  for (int place = 0; place < PLACES; place++) counts[place] = (int32_t)self->board[place];
}

// Both players see the board as the mover does. Only the mover sees how often it may play each die.
static void write_obs(const state* self, int32_t player, int32_t* obs) {
  write_board(self, obs);
  memset(obs + PLACES, 0, FACES * sizeof *obs);
  if (player != pgx_mover(self->turn)) return;
  for (int32_t slot = 0; slot < SLOTS; slot++) {
    obs[PLACES + die_in(self->rolled, slot)] += is_unplayed(self->rolled, slot);
  }
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(board, SHOAL_INT8, PLACES),
                                   {"dice", SHOAL_UINT8, offsetof(state, rolled.dice), 2},
                                   {"unplayed", SHOAL_UINT8, offsetof(state, rolled.unplayed), 1},
                                   PGX_PART(colour, SHOAL_UINT8, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD, DICE, PLAYABLE_DICE, PLAYED_DICE_NUM, TURN };

static const shoal_field fields[] = {
    PGX_TURN_FIELDS,
    {"board", SHOAL_INT32, {PLACES}, .range = {-CHECKERS, CHECKERS}},
    {"dice", SHOAL_INT32, {2}, .choices = FACES},
    {"playable_dice", SHOAL_INT32, {SLOTS}, .range = {-1, FACES - 1}},
    {"played_dice_num", SHOAL_INT32, .range = {0, SLOTS}, .is_info = true},
    {"turn", SHOAL_INT32, .choices = 2},
    {NULL}};

static int32_t playable_die(roll rolled, int32_t slot) {
  return is_unplayed(rolled, slot) ? die_in(rolled, slot) : -1;
}

static void get_field(const state* self, size_t field, void* value) {
  int32_t* numbers = value;
  roll rolled = self->rolled;
  switch (field) {
    case BOARD: write_board(self, numbers); break;
    case DICE: numbers[0] = die_in(rolled, 0), numbers[1] = die_in(rolled, 1); break;
    case PLAYABLE_DICE:
      for (int32_t slot = 0; slot < SLOTS; slot++) numbers[slot] = playable_die(rolled, slot);
      break;
    case PLAYED_DICE_NUM:
      *numbers = (is_double(rolled) ? SLOTS : 2) - __builtin_popcount(rolled.unplayed);
      break;
    default: *numbers = self->colour & 1;
  }
}

// Dice that are set are all playable, unless `playable_dice` is set with them.
static void set_fields(state* self, const void* const* values) {
  const int32_t* board = values[BOARD];
  const int32_t* dice = values[DICE];
  const int32_t* playable = values[PLAYABLE_DICE];
  const int32_t* colour = values[TURN];
  for (int place = 0; board && place < PLACES; place++) self->board[place] = (int8_t)board[place];
  if (dice) self->rolled = new_roll(dice[0], dice[1]);
  if (playable) {
    self->rolled.unplayed = 0;
    for (int slot = 0; slot < SLOTS; slot++) self->rolled.unplayed |= (playable[slot] >= 0) << slot;
  }
  if (colour) self->colour = (uint8_t)*colour;
}

static shoal_status check_board(const int32_t* board, shoal_error* error) {
  if (board[BAR] < 0 || board[OFF] < 0 || board[OTHER_BAR] > 0 || board[OTHER_OFF] > 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "board[24] and board[26] count the mover's checkers and cannot be negative, "
                      "and board[25] and board[27] cannot be positive");
  }
  int32_t own = 0;
  int32_t other = 0;
  for (int place = 0; place < PLACES; place++) {
    own += board[place] > 0 ? board[place] : 0;
    other -= board[place] < 0 ? board[place] : 0;
  }
  if (own != CHECKERS || other != CHECKERS) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "each side has 15 checkers, but the board gives the mover %d and the other %d", own, other);
  }
  if (board[OTHER_OFF] != -CHECKERS) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the mover's opponent has borne off all its checkers");
}

static shoal_status check_playable(roll rolled, const int32_t* playable, shoal_error* error) {
  bool fits = is_double(rolled) ? !(rolled.unplayed & (rolled.unplayed + 1)) : rolled.unplayed < 4;
  for (int32_t slot = 0; slot < SLOTS; slot++) fits &= playable[slot] == playable_die(rolled, slot);
  if (fits) return SHOAL_OK;
  roll fresh = new_roll(rolled.dice[0], rolled.dice[1]);
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "with these dice, playable_dice is [%d, %d, %d, %d], and -1 replaces each that "
                    "is played (a double's from the last)",
                    playable_die(fresh, 0), playable_die(fresh, 1), playable_die(fresh, 2),
                    playable_die(fresh, 3));
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  shoal_status status = values[BOARD] ? check_board(values[BOARD], error) : SHOAL_OK;
  if (status != SHOAL_OK || !values[PLAYABLE_DICE]) return status;
  state edited = ((const state*)data->state[0])[row];
  set_fields(&edited, values);
  return check_playable(edited.rolled, values[PLAYABLE_DICE], error);
}

#include "envs/pgx/outline.h"

PGX_ENV(.layout.outputs[OBS].range = {-CHECKERS, CHECKERS}, .check_set = check_set,
        .step_nanos = 150);
