// Animal shogi. An action is 12 * type + square, as animal_shogi/position.h describes. Reference:
// Pgx's animal_shogi.
//
// A player wins by leaving the other no move, or by bringing the king to the far rank. A game is
// drawn when a hash occurs for the third time, or after 256 moves.

#include "envs/pgx/animal_shogi/frames.h"
#include "envs/pgx/animal_shogi/repetition.h"
#include "envs/pgx/bits.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, ACTIONS = MOVE_TYPES * SQUARES };

#define OBS_SHAPE RANKS, FILES, PLANES
typedef float obs_value;

typedef struct state {
  frames frames;  // the first is the present position
  uint16_t step_count;
  pgx_turn turn;
  uint8_t colour;  // to move
  move_log log;
} state;

// Starts the game's history at a position.
static void start_at(state* self, const position* first) {
  start_frames(&self->frames, first);
  memset(&self->log, 0, sizeof self->log);
  self->log.hash = first_hash;
}

static void start(state* self, pgx_draws draws) {
  (void)draws;
  position first = {0};
  set_up(&first);
  start_at(self, &first);
}

static move_set legal_moves(const state* self) {
  position now = first_frame(&self->frames);
  return find_moves(&now);
}

static bool is_legal(const state* self, int32_t action) {
  return legal_moves(self).squares[action / SQUARES] >> action % SQUARES & 1;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  int colour = self->colour & 1;
  position now = first_frame(&self->frames);
  change made = make_move(&now, action / SQUARES, action % SQUARES);
  log_move(&self->log, made, colour, now.hands);
  int repetitions = count_repetitions(&self->log, colour);
  push_frame(&self->frames, &now, repetitions);
  flip_frames(&self->frames);
  self->step_count++;

  move_set replies = legal_moves(self);
  bool is_repeated = repetitions >= 2;
  bool wins = !is_repeated && (has_king_on_far_rank(&now) || !has_any(&replies));
  if (wins || is_repeated || self->step_count >= MAX_STEPS) {
    pgx_end_game(call, pgx_mover(self->turn), wins);
  }
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
}

static void write_mask(const state* self, bool* mask) {
  move_set legal = legal_moves(self);
  for (int type = 0; type < MOVE_TYPES; type++, mask += SQUARES) {
    pgx_write_flags(legal.squares[type], SQUARES, mask);
  }
}

static void write_obs(const state* self, int32_t player, float* obs) {
  frames flipped;
  const frames* seen = &self->frames;
  if (player != pgx_mover(self->turn)) {
    flipped = self->frames;
    flip_frames(&flipped);
    seen = &flipped;
  }
  int32_t colour = pgx_colour_of(self->turn, self->colour, player);
  write_planes(seen, colour, (float)self->step_count / MAX_STEPS, obs);
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(frames.boards, SHOAL_UINT8, (size_t)FRAMES* SQUARES),
                                   PGX_PART(frames.hands, SHOAL_UINT8, (size_t)FRAMES* HANDS),
                                   PGX_PART(frames.repetitions, SHOAL_UINT8, FRAMES),
                                   PGX_PART(step_count, SHOAL_UINT16, 1),
                                   PGX_PART(colour, SHOAL_UINT8, 1),
                                   PGX_PART(log.hash, SHOAL_UINT64, 1),
                                   PGX_PART(log.filters, SHOAL_UINT8, FILTER_BITS / 4),
                                   PGX_PART(log.moves, SHOAL_UINT16, MAX_STEPS),
                                   PGX_PART(log.length, SHOAL_UINT16, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD, HAND, TURN, STEP_COUNT, ZOBRIST_HASH };

// A square of the board has its piece, or -1 if it is empty. The turn is the colour to move.
static const shoal_field fields[] = {
    PGX_TURN_FIELDS,
    {"board", SHOAL_INT32, {FILES, RANKS}, .range = {-1, EMPTY - 1}},
    {"hand", SHOAL_INT32, {2, HAND_KINDS}, .range = {0, 2}},
    {"turn", SHOAL_INT32, .choices = 2},
    {"step_count", SHOAL_INT32, .range = {0, MAX_STEPS}},
    {"zobrist_hash", SHOAL_UINT32, {2}, .is_info = true},
    {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  position now = first_frame(&self->frames);
  int32_t* numbers = value;
  for (int i = 0; field == BOARD && i < SQUARES; i++) {
    numbers[i] = now.board[i] < EMPTY ? now.board[i] : -1;
  }
  for (int i = 0; field == HAND && i < HANDS; i++) numbers[i] = now.hands[i];
  if (field == TURN) *numbers = self->colour & 1;
  if (field == STEP_COUNT) *numbers = self->step_count;
  if (field == ZOBRIST_HASH) memcpy(value, &self->log.hash, sizeof self->log.hash);
}

// A position that differs from the present one starts a new history.
static void set_fields(state* self, const void* const* values) {
  const int32_t *board = values[BOARD], *hand = values[HAND], *turn = values[TURN];
  position now = first_frame(&self->frames), wanted = now;
  for (int i = 0; board && i < SQUARES; i++) {
    wanted.board[i] = (uint8_t)(board[i] < 0 ? EMPTY : board[i]);
  }
  for (int i = 0; hand && i < HANDS; i++) wanted.hands[i] = (uint8_t)hand[i];
  uint8_t colour = turn ? (uint8_t)*turn : self->colour;

  if (colour != self->colour || memcmp(&wanted, &now, sizeof now) != 0) start_at(self, &wanted);
  self->colour = colour;
  if (values[STEP_COUNT]) self->step_count = (uint16_t) * (const int32_t*)values[STEP_COUNT];
}

// Refuses more pieces than a set has, and a side without its one king.
static shoal_status check_counts(const position* self, shoal_error* error) {
  int counts[HAND_KINDS] = {0}, kings[2] = {0};
  for (int i = 0; i < HANDS; i++) counts[i % HAND_KINDS] += self->hands[i];
  for (int i = 0; i < SQUARES; i++) {
    int piece = self->board[i];
    if (piece >= EMPTY) continue;
    if (piece % KINDS == KING) {
      kings[piece / KINDS]++;
    } else {
      counts[demoted(piece % KINDS)]++;
    }
  }

  if (kings[0] != 1 || kings[1] != 1) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "each player must have exactly one lion");
  }
  static const char* const names[HAND_KINDS] = {"chicks and hens", "elephants", "giraffes"};
  for (int kind = 0; kind < HAND_KINDS; kind++) {
    if (counts[kind] <= 2) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the board and hands have %d %s, but animal shogi has 2", counts[kind],
                      names[kind]);
  }
  return SHOAL_OK;
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  if (!values[BOARD] && !values[HAND]) return SHOAL_OK;
  state wanted = ((const state*)data->state[0])[row];
  set_fields(&wanted, values);
  position now = first_frame(&wanted.frames);
  shoal_status status = check_counts(&now, error);
  if (status != SHOAL_OK) return status;

  flip_frames(&wanted.frames);
  if (!legal_moves(&wanted).checkers) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the player who has just moved is in check");
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 700);
