// The moves of chess: their numbers, which are legal, and what they do. The including file gives
// HAS_SPECIAL_MOVES, which stands for castling, a pawn's double step, and en passant.
//
// An action is AlphaZero's: MOVE_TYPES * the number of the square that is left + the move's type.
//
//   underpromotions   to a rook, a bishop and a knight, each going ahead, right and left
//   slides            for each line, the distances -REACH to -1, and then 1 to REACH
//   jumps             a knight's
//
// Kings and pawns move by slides too. A pawn that slides to the last rank becomes a queen, and
// castling is the king's slide of two squares.

#ifndef SHOAL_ENVS_PGX_CHESS_MOVES_H_
#define SHOAL_ENVS_PGX_CHESS_MOVES_H_

#include "envs/pgx/chess/threats.h"

enum {
  REACH = SIZE - 1,
  PAWN_STEPS = 3,
  FIRST_SLIDE = 3 * PAWN_STEPS,
  FIRST_JUMP = FIRST_SLIDE + LINES * 2 * REACH,
  MOVE_TYPES = FIRST_JUMP + JUMPS,
  ACTIONS = SQUARES * MOVE_TYPES,
};

// A pawn's steps ahead, right and left, as slides.
static const struct {
  int line, distance;
} pawn_steps[PAWN_STEPS] = {{VERTICAL, 1}, {DIAGONAL, 1}, {ANTIDIAGONAL, -1}};

// Castling on the queen's side and on the king's. The masks are squares of the first rank.
enum { KING_HOME = 4, WINGS = 2 };
static const struct {
  int king_distance;
  bitboard rook_from, rook_to, between, king_path;
} wings[WINGS] = {{-2, 0x01, 0x08, 0x0E, 0x1C}, {2, 0x80, 0x20, 0x60, 0x70}};

enum { EN_PASSANT_RANK = 5 };

// All that decides which moves are legal, as the player to move sees it.
typedef struct position {
  board board;
  uint8_t castling;    // a bit for each of our wings, and then for each of theirs
  uint8_t en_passant;  // the bit of the file on which their pawn has just made a double step
} position;

// A set of moves: for each type, the squares from which it is made.
typedef struct move_set {
  bitboard origins[MOVE_TYPES];
} move_set;

typedef struct move {
  int from, to;
  int promotion;  // what a pawn becomes if it reaches the last rank
} move;

//-------------------------------------------- actions --------------------------------------------

static inline int slide_type(int line, int distance) {
  return FIRST_SLIDE + line * 2 * REACH + REACH + distance - (distance > 0);
}

static offset offset_of(int type) {
  if (type >= FIRST_JUMP) return jumps[type - FIRST_JUMP];
  if (type < FIRST_SLIDE) {
    int step = type % PAWN_STEPS;
    return times(line_steps[pawn_steps[step].line], pawn_steps[step].distance);
  }
  int line = (type - FIRST_SLIDE) / (2 * REACH), place = (type - FIRST_SLIDE) % (2 * REACH);
  return times(line_steps[line], place - REACH + (place >= REACH));
}

static move move_of(int32_t action) {
  int from = square_numbered(action / MOVE_TYPES), type = action % MOVE_TYPES;
  offset by = offset_of(type);
  return (move){from, from + 8 * by.ranks + by.files,
                type < FIRST_SLIDE ? ROOK - type / PAWN_STEPS : QUEEN};
}

static bool has_action(const move_set* moves, int32_t action) {
  return moves->origins[action % MOVE_TYPES] & bit(square_numbered(action / MOVE_TYPES));
}

static bool has_any(const move_set* moves) {
  bitboard origins = 0;
  for (int type = 0; type < MOVE_TYPES; type++) origins |= moves->origins[type];
  return origins;
}

//------------------------------------------ legal moves ------------------------------------------

// Adds the slides of one type that end on some squares.
static inline void add_slides(move_set* moves, int line, int distance, bitboard ends) {
  moves->origins[slide_type(line, distance)] |= shift(ends, times(line_steps[line], -distance));
}

static inline bitboard pinned_on_any_line(const threats* danger) {
  bitboard pinned = 0;
  for (int line = 0; line < LINES; line++) pinned |= danger->pinned[line];
  return pinned;
}

// Returns our pieces that no pin keeps from moving along a line.
static inline bitboard free_along(const board* self, const threats* danger, int line) {
  return (ours(self) & ~pinned_on_any_line(danger)) | danger->pinned[line];
}

static inline void add_slider_and_king_moves(const board* self, const threats* danger,
                                             move_set* moves) {
  bitboard empty = ~occupied(self), allowed = danger->evasions & ~ours(self);
  bitboard safe = ~danger->attacked & ~ours(self);
#pragma GCC unroll 8
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    int line = direction / 2, sense = sense_of(direction);
    offset step = times(line_steps[line], sense);
    add_slides(moves, line, sense, shift(our_king(self), step) & safe);
    bitboard moving = sliders(self, line) & free_along(self, danger, line);
#pragma GCC unroll 8
    for (int distance = 1; distance <= REACH; distance++) {
      moving = shift(moving, step);
      add_slides(moves, line, sense * distance, moving & allowed);
      moving &= empty;
    }
  }
}

static inline void add_knight_moves(const board* self, const threats* danger, move_set* moves) {
  bitboard knights = pieces(self, KNIGHT) & ours(self) & ~pinned_on_any_line(danger);
  bitboard allowed = danger->evasions & ~ours(self);
#pragma GCC unroll 8
  for (int jump = 0; jump < JUMPS; jump++) {
    moves->origins[FIRST_JUMP + jump] = knights & shift(allowed, times(jumps[jump], -1));
  }
}

static inline void add_pawn_moves(const board* self, const threats* danger, move_set* moves) {
#pragma GCC unroll 8
  for (int step = 0; step < PAWN_STEPS; step++) {
    int line = pawn_steps[step].line, distance = pawn_steps[step].distance;
    bitboard targets = danger->evasions & (line == VERTICAL ? ~occupied(self) : theirs(self));
    bitboard pawns = pieces(self, PAWN) & free_along(self, danger, line) &
                     shift(targets, times(line_steps[line], -distance));
    moves->origins[slide_type(line, distance)] |= pawns;
    for (int type = step; type < FIRST_SLIDE; type += PAWN_STEPS) {
      moves->origins[type] = pawns & whole_rank(SIZE - 2);
    }
  }
}

static inline void add_double_steps(const board* self, const threats* danger, move_set* moves) {
  bitboard pawns = pieces(self, PAWN) & free_along(self, danger, VERTICAL) & whole_rank(1);
  bitboard empty = ~occupied(self);
  add_slides(moves, VERTICAL, 2, (pawns << 8 & empty) << 8 & empty & danger->evasions);
}

static inline bitboard en_passant_square(const position* self) {
  return (bitboard)self->en_passant << 8 * EN_PASSANT_RANK;
}

// En passant empties two squares, so pins do not tell whether it is safe. Each capture is tried.
static void add_en_passant(const position* self, move_set* moves) {
  bitboard to = en_passant_square(self);
  for (int step = 1; to && step < PAWN_STEPS; step++) {
    int line = pawn_steps[step].line, distance = pawn_steps[step].distance;
    bitboard from = shift(to, times(line_steps[line], -distance));
    if (piece_at(&self->board, from) != PAWN) continue;
    board after = self->board;
    put(&after, from | to >> 8, EMPTY);
    put(&after, to, PAWN);
    if (!is_in_check(&after)) add_slides(moves, line, distance, to);
  }
}

static inline void add_castling(const position* self, const threats* danger, move_set* moves) {
  for (int wing = 0; wing < WINGS; wing++) {
    if (self->castling >> wing & 1 && !(occupied(&self->board) & wings[wing].between) &&
        !(danger->attacked & wings[wing].king_path)) {
      moves->origins[slide_type(HORIZONTAL, wings[wing].king_distance)] |= bit(KING_HOME);
    }
  }
}

static move_set legal_moves(const position* self) {
  move_set moves = {{0}};
  const board now = self->board;
  threats danger = find_threats(&now);
  add_slider_and_king_moves(&now, &danger, &moves);
  add_knight_moves(&now, &danger, &moves);
  add_pawn_moves(&now, &danger, &moves);
  if (HAS_SPECIAL_MOVES) {
    add_double_steps(&now, &danger, &moves);
    add_en_passant(self, &moves);
    add_castling(self, &danger, &moves);
  }
  return moves;
}

static bool can_move(const position* self) {
  move_set moves = legal_moves(self);
  return has_any(&moves);
}

//----------------------------------------- making a move -----------------------------------------

// Returns the castling rights as the other player sees them.
static inline uint8_t flip_castling(uint8_t rights) {
  return (rights & 3) << WINGS | (rights >> WINGS & 3);
}

// Returns the castling rights whose king and rook are both at home.
static uint8_t possible_castling(const board* self) {
  const board views[] = {*self, flip(self)};
  uint8_t rights = 0;
  for (int right = 0; right < 2 * WINGS; right++) {
    const board* view = &views[right / WINGS];
    bitboard rook = pieces(view, ROOK) & ours(view) & wings[right % WINGS].rook_from;
    rights |= (rook && our_king(view) & bit(KING_HOME)) << right;
  }
  return rights;
}

static bool is_capture_or_pawn_move(const board* self, move made) {
  return occupied(self) & bit(made.to) || pieces(self, PAWN) & bit(made.from);
}

// Returns the position after a legal move, as the next player sees it.
static position after_move(const position* self, move made) {
  board next = self->board;
  bitboard from = bit(made.from), to = bit(made.to);
  int piece = piece_at(&next, from);
  put(&next, from, EMPTY);
  put(&next, to, piece == PAWN && to & whole_rank(SIZE - 1) ? made.promotion : piece);
  if (!HAS_SPECIAL_MOVES) return (position){.board = flip(&next)};

  int distance = made.to - made.from;
  if (piece == PAWN && to == en_passant_square(self)) put(&next, to >> 8, EMPTY);
  for (int wing = 0; piece == KING && wing < WINGS; wing++) {
    if (distance != wings[wing].king_distance) continue;
    relocate(&next, wings[wing].rook_from, wings[wing].rook_to);
  }
  return (position){.board = flip(&next),
                    .castling = flip_castling(self->castling & possible_castling(&next)),
                    .en_passant = piece == PAWN && distance == 2 * 8 ? bit(made.to & 7) : 0};
}

#endif  // SHOAL_ENVS_PGX_CHESS_MOVES_H_
