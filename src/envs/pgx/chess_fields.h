// The named state of a game of chess, in Pgx's encodings. The including file gives COLOUR_FIELD,
// which is Pgx's name for the colour to move.
//
// The board, the castling rights and the en passant square are as the player to move sees them.
// That player's pieces are 1 to 6, from pawn to king, and the other's are -1 to -6.

#ifndef SHOAL_ENVS_PGX_CHESS_FIELDS_H_
#define SHOAL_ENVS_PGX_CHESS_FIELDS_H_

#include "envs/pgx/bits.h"
#include "envs/pgx/chess_game.h"

static const shoal_part parts[] = {
    PGX_TURN_PARTS,
    {"board", SHOAL_UINT64, offsetof(state, now.board), PIECE_BITS},
    {"castling", SHOAL_UINT8, offsetof(state, now.castling), 1},
    {"en_passant", SHOAL_UINT8, offsetof(state, now.en_passant), 1},
    {"past_boards", SHOAL_UINT64, offsetof(state, past.boards), (size_t)(AGES - 1) * PIECE_BITS},
    {"past_moves", SHOAL_UINT8, offsetof(state, past.moves), (size_t)MAX_HALFMOVES * 2},
    {"repeatable", SHOAL_UINT8, offsetof(state, past.repeatable), 1},
    {"repeated", SHOAL_UINT8, offsetof(state, past.repeated), 1},
    PGX_PART(fullmove_count, SHOAL_INT32, 1),
    PGX_PART(step_count, SHOAL_UINT16, 1),
    PGX_PART(halfmove_count, SHOAL_UINT8, 1),
    PGX_PART(colour, SHOAL_UINT8, 1),
    {NULL}};

enum {
  BOARD = PGX_FIRST_FIELD,
  COLOUR,
  HALFMOVE_COUNT,
  FULLMOVE_COUNT,
  STEP_COUNT,
  CASTLING_RIGHTS,  // these two only with HAS_SPECIAL_MOVES
  EN_PASSANT,
};

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"board", SHOAL_INT32, {SQUARES}, .range = {-KING, KING}},
                                     {COLOUR_FIELD, SHOAL_INT32, .choices = 2},
                                     {"halfmove_count", SHOAL_INT32, .range = {0, MAX_HALFMOVES}},
                                     {"fullmove_count", SHOAL_INT32, .range = {0, INT32_MAX}},
                                     {"step_count", SHOAL_INT32, .range = {0, MAX_STEPS}},
#if HAS_SPECIAL_MOVES
                                     {"castling_rights", SHOAL_BOOL, {2, WINGS}},
                                     {"en_passant", SHOAL_INT32, .range = {-1, SQUARES - 1}},
#endif
                                     {NULL}};

//-------------------------------------------- reading --------------------------------------------

static void write_board(const board* self, int32_t* values) {
  for (int number = 0; number < SQUARES; number++) {
    int piece = piece_at(self, bit(square_numbered(number)));
    values[number] = piece & THEIRS ? THEIRS - piece : piece;
  }
}

static void get_field(const state* self, size_t field, void* value) {
  int32_t* number = value;
  bitboard passed = en_passant_square(&self->now);
  switch (field) {
    case BOARD: write_board(&self->now.board, value); break;
    case COLOUR: *number = self->colour & 1; break;
    case HALFMOVE_COUNT: *number = self->halfmove_count; break;
    case FULLMOVE_COUNT: *number = self->fullmove_count; break;
    case STEP_COUNT: *number = self->step_count; break;
    case CASTLING_RIGHTS: pgx_write_flags(self->now.castling, (size_t)2 * WINGS, value); break;
    default: *number = passed ? number_of(__builtin_ctzll(passed)) : -1;
  }
}

//-------------------------------------------- writing --------------------------------------------

static int32_t given_or(const void* value, int32_t otherwise) {
  return value ? *(const int32_t*)value : otherwise;
}

static void set_position(position* self, const void* const* values) {
  const int32_t* given = values[BOARD];
  for (int number = 0; given && number < SQUARES; number++) {
    int piece = given[number] < 0 ? THEIRS - given[number] : given[number];
    put(&self->board, bit(square_numbered(number)), piece);
  }
  if (!HAS_SPECIAL_MOVES) return;

  const bool* rights = values[CASTLING_RIGHTS];
  if (rights) self->castling = rights[0] | rights[1] << 1 | rights[2] << 2 | rights[3] << 3;
  const int32_t* passed = values[EN_PASSANT];
  if (passed) self->en_passant = *passed < 0 ? 0 : bit(*passed / SIZE);
}

// A different position starts a new history, with no earlier boards.
static void set_fields(state* self, const void* const* values) {
  const position before = self->now;
  int32_t colour_before = self->colour;
  set_position(&self->now, values);
  self->colour = given_or(values[COLOUR], self->colour);
  self->halfmove_count = given_or(values[HALFMOVE_COUNT], self->halfmove_count);
  self->fullmove_count = given_or(values[FULLMOVE_COUNT], self->fullmove_count);
  self->step_count = given_or(values[STEP_COUNT], self->step_count);

  if (!is_same_board(&self->now.board, &before.board) || self->colour != colour_before ||
      self->now.castling != before.castling || self->now.en_passant != before.en_passant) {
    memset(&self->past, 0, sizeof self->past);
    restart_repetitions(&self->past, &self->now);
  }
  keep_latest_moves(&self->past, self->halfmove_count);
}

//------------------------------------------- checking --------------------------------------------

// Each `fault_in` function returns what is impossible about its argument, or NULL.
static const char* fault_in_board(const board* self) {
  const board views[] = {*self, flip(self)};
  for (int side = 0; side < 2; side++) {
    if (__builtin_popcountll(our_king(&views[side])) != 1) {
      return "the board must have exactly one king of each colour";
    }
    if (__builtin_popcountll(ours(&views[side])) > 2 * SIZE) {
      return "the board has more pieces of one colour than a game starts with";
    }
  }
  if (pieces(self, PAWN) & (whole_rank(0) | whole_rank(SIZE - 1))) {
    return "the board has a pawn on the first or the last rank";
  }
  return is_in_check(&views[1]) ? "the player who is not to move is in check" : NULL;
}

// `passed` is the en passant square that was given, of which a position keeps only the file.
static const char* fault_in_special_moves(const position* self, int32_t passed) {
  if (self->castling & ~possible_castling(&self->board)) {
    return "castling_rights has a right whose king or rook is not on its starting square";
  }
  if (passed >= 0 && passed % SIZE != EN_PASSANT_RANK) {
    return "en_passant must be -1, or on the sixth rank as the player to move sees it";
  }
  bitboard square = en_passant_square(self);
  if (square && (piece_at(&self->board, square >> 8) != (THEIRS | PAWN) ||
                 occupied(&self->board) & (square | square << 8))) {
    return "en_passant is not a square that the other player's pawn has just passed over";
  }
  return NULL;
}

static const char* fault_in_unfinished_game(const state* self) {
  if (!can_move(&self->now)) return "the player to move has no legal move, so the game is over";
  if (!is_at_a_move_limit(self)) return NULL;
  return "halfmove_count or step_count is at its limit, so the game is over";
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  state changed = ((const state*)data->state[0])[row];
  set_fields(&changed, values);
  const char* fault = fault_in_board(&changed.now.board);
  if (!fault && HAS_SPECIAL_MOVES) {
    fault = fault_in_special_moves(&changed.now, given_or(values[EN_PASSANT], -1));
  }
  if (!fault && !changed.turn.is_over) fault = fault_in_unfinished_game(&changed);
  return fault ? shoal_fail(error, SHOAL_BAD_VALUE, "%s", fault) : SHOAL_OK;
}

#endif  // SHOAL_ENVS_PGX_CHESS_FIELDS_H_
