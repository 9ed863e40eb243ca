// Shogi. An action is 81 * type + square, as shogi/moves.h describes. Reference: Pgx's shogi.
//
// A player who has no move loses. Repetition is not counted, and a game is drawn after 512 moves.

#include "envs/pgx/bits.h"
#include "envs/pgx/shogi/moves.h"
#include "envs/pgx/shogi/planes.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, ACTIONS = MOVE_TYPES * SQUARES, MAX_STEPS = 512 };

#define OBS_SHAPE RANKS, FILES, PLANES
typedef bool obs_value;

typedef struct state {
  position position;
  uint16_t step_count;
  pgx_turn turn;
  uint8_t colour;  // to move
} state;

static void start(state* self, pgx_draws draws) {
  (void)draws;
  set_up(&self->position);
}

static bool is_legal(const state* self, int32_t action) {
  bitboard moves[MOVE_TYPES];
  find_moves(&self->position, moves);
  return moves[action / SQUARES] & square_bit(action % SQUARES);
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  make_move(&self->position, action / SQUARES, action % SQUARES);
  self->step_count++;

  bitboard replies[MOVE_TYPES];
  find_moves(&self->position, replies);
  bool wins = !has_any(replies, MOVE_TYPES);
  if (wins || self->step_count >= MAX_STEPS) pgx_end_game(call, pgx_mover(self->turn), wins);
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
}

static void write_mask(const state* self, bool* mask) {
  bitboard moves[MOVE_TYPES];
  find_moves(&self->position, moves);
  for (int type = 0; type < MOVE_TYPES; type++, mask += SQUARES) {
    pgx_write_flags((uint64_t)moves[type], 64, mask);
    pgx_write_flags((uint64_t)(moves[type] >> 64), SQUARES - 64, mask + 64);
  }
}

static void write_obs(const state* self, int32_t player, bool* obs) {
  position seen = self->position;
  if (player != pgx_mover(self->turn)) flip(&seen);
  write_planes(&seen, obs);
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(position.sides, SHOAL_UINT64, 4),
                                   PGX_PART(position.kind_bits, SHOAL_UINT64, 8),
                                   PGX_PART(position.hands, SHOAL_UINT8, 14),
                                   PGX_PART(step_count, SHOAL_UINT16, 1),
                                   PGX_PART(colour, SHOAL_UINT8, 1),
                                   {NULL}};

enum { BOARD = PGX_FIRST_FIELD, HAND, COLOR, STEP_COUNT };

// A square of the board has KINDS * side + kind, or -1 if it is empty.
static const shoal_field fields[] = {
    PGX_TURN_FIELDS,
    {"board", SHOAL_INT32, {FILES, RANKS}, .range = {-1, 2 * KINDS - 1}},
    {"hand", SHOAL_INT32, {2, HAND_KINDS}, .range = {0, 18}},
    {"color", SHOAL_INT32, .choices = 2},
    {"step_count", SHOAL_INT32, .range = {0, MAX_STEPS}},
    {NULL}};

static void get_field(const state* self, size_t field, void* value) {
  const position* now = &self->position;
  int32_t* numbers = value;
  for (int i = 0; field == BOARD && i < SQUARES; i++) {
    bitboard square = square_bit(i);
    int side = now->sides[OWN] & square ? OWN : OTHER;
    numbers[i] = empty_squares(now) & square ? -1 : KINDS * side + kind_at(now, square);
  }
  for (int i = 0; field == HAND && i < 2 * HAND_KINDS; i++) {
    numbers[i] = now->hands[i / HAND_KINDS][i % HAND_KINDS];
  }
  if (field == COLOR) *numbers = self->colour & 1;
  if (field == STEP_COUNT) *numbers = self->step_count;
}

static void set_fields(state* self, const void* const* values) {
  const int32_t *board = values[BOARD], *hand = values[HAND];
  position* now = &self->position;
  if (board) clear_squares(now, ~(bitboard)0);
  for (int i = 0; board && i < SQUARES; i++) {
    if (board[i] >= 0) put_piece(now, square_bit(i), board[i] >= KINDS, board[i] % KINDS);
  }
  for (int i = 0; hand && i < 2 * HAND_KINDS; i++) {
    now->hands[i / HAND_KINDS][i % HAND_KINDS] = (uint8_t)hand[i];
  }
  if (values[COLOR]) self->colour = (uint8_t) * (const int32_t*)values[COLOR];
  if (values[STEP_COUNT]) self->step_count = (uint16_t) * (const int32_t*)values[STEP_COUNT];
}

// Refuses more pieces than a set has. Fewer are allowed, as in a game with a handicap.
static shoal_status check_counts(const position* self, shoal_error* error) {
  static const struct {
    const char* name;
    int count;
  } full_set[HAND_KINDS] = {{"pawns", 18},  {"lances", 4}, {"knights", 4}, {"silvers", 4},
                            {"bishops", 2}, {"rooks", 2},  {"golds", 4}};
  for (int kind = 0; kind < HAND_KINDS; kind++) {
    int count = count_squares(pieces_of(self, kind) | pieces_of(self, PROMOTED + kind)) +
                self->hands[OWN][kind] + self->hands[OTHER][kind];
    if (count <= full_set[kind].count) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "the board and hands have %d %s, but shogi has %d",
                      count, full_set[kind].name, full_set[kind].count);
  }
  return SHOAL_OK;
}

// Returns what is impossible about OWN's pieces on the board, or NULL.
static const char* find_fault(const position* self) {
  bitboard own = self->sides[OWN], pawns = own & pieces_of(self, PAWN);
  if (count_squares(own & pieces_of(self, KING)) != 1) return "must have exactly one king";
  if (count_squares(files_with(pawns)) != RANKS * count_squares(pawns)) {
    return "has two pawns on one file";
  }
  for (int kind = PAWN; kind <= KNIGHT; kind++) {
    if (own & pieces_of(self, kind) & ~live_squares(kind)) {
      return "has a pawn, lance or knight on a rank from which it could never move";
    }
  }
  return NULL;
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  if (!values[BOARD] && !values[HAND]) return SHOAL_OK;
  state wanted = ((const state*)data->state[0])[row];
  set_fields(&wanted, values);

  const char* fault = find_fault(&wanted.position);
  if (fault) return shoal_fail(error, SHOAL_BAD_VALUE, "the player to move %s", fault);
  flip(&wanted.position);
  fault = find_fault(&wanted.position);
  if (!fault && threats_in(&wanted.position).checkers) fault = "is in check";
  if (fault) return shoal_fail(error, SHOAL_BAD_VALUE, "the player who has just moved %s", fault);
  return check_counts(&wanted.position, error);
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 3000);
