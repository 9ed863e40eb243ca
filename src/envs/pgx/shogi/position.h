// Shogi's pieces, how each moves, and a position: the board and the two hands.
//
// A position is seen by the player to move, whose pieces go up the board. It is flipped after each
// move, so the rules are written for one side only.

#ifndef SHOAL_ENVS_PGX_SHOGI_POSITION_H_
#define SHOAL_ENVS_PGX_SHOGI_POSITION_H_

#include "envs/pgx/shogi/bitboard.h"

enum { OWN, OTHER };  // the sides

// The kinds of piece, by Pgx's numbers. Promotion adds PROMOTED to a kind before GOLD.
enum { PAWN, LANCE, KNIGHT, SILVER, BISHOP, ROOK, GOLD, KING, PROMOTED };
enum { HORSE = PROMOTED + BISHOP, DRAGON, KINDS, HAND_KINDS = KING, KIND_BITS = 4 };

// The directions, in the order of the actions. The last two are a knight's.
enum { UP, UP_LEFT, UP_RIGHT, LEFT, RIGHT, DOWN, DOWN_LEFT, DOWN_RIGHT, JUMP_LEFT, JUMP_RIGHT };
enum { DIRECTIONS = JUMP_RIGHT + 1 };

static const direction directions[DIRECTIONS] = {{0, -1}, {1, -1}, {-1, -1}, {1, 0},  {-1, 0},
                                                 {0, 1},  {1, 1},  {-1, 1},  {1, -2}, {-1, -2}};

// Sets of directions.
enum {
  STRAIGHT = 1 << UP | 1 << LEFT | 1 << RIGHT | 1 << DOWN,
  DIAGONAL = 1 << UP_LEFT | 1 << UP_RIGHT | 1 << DOWN_LEFT | 1 << DOWN_RIGHT,
  AS_GOLD = STRAIGHT | 1 << UP_LEFT | 1 << UP_RIGHT,
};

// The directions in which each kind goes one step, and those in which it goes any distance.
static const struct {
  uint16_t steps, slides;
} gaits[KINDS] = {
    [PAWN] = {1 << UP, 0},
    [LANCE] = {0, 1 << UP},
    [KNIGHT] = {1 << JUMP_LEFT | 1 << JUMP_RIGHT, 0},
    [SILVER] = {DIAGONAL | 1 << UP, 0},
    [BISHOP] = {0, DIAGONAL},
    [ROOK] = {0, STRAIGHT},
    [GOLD] = {AS_GOLD, 0},
    [KING] = {STRAIGHT | DIAGONAL, 0},
    [PROMOTED + PAWN] = {AS_GOLD, 0},
    [PROMOTED + LANCE] = {AS_GOLD, 0},
    [PROMOTED + KNIGHT] = {AS_GOLD, 0},
    [PROMOTED + SILVER] = {AS_GOLD, 0},
    [HORSE] = {STRAIGHT, DIAGONAL},
    [DRAGON] = {DIAGONAL, STRAIGHT},
};

typedef struct position {
  bitboard sides[2];
  bitboard kind_bits[KIND_BITS];  // element i has the pieces whose kind has bit i set
  uint8_t hands[2][HAND_KINDS];   // by side
} position;

FOLDED bitboard empty_squares(const position* self) {
  return all_squares & ~(self->sides[OWN] | self->sides[OTHER]);
}

// Returns both sides' pieces of one kind.
FOLDED bitboard pieces_of(const position* self, int kind) {
  bitboard pieces = self->sides[OWN] | self->sides[OTHER];
#pragma GCC unroll 4
  for (int i = 0; i < KIND_BITS; i++) {
    pieces &= kind >> i & 1 ? self->kind_bits[i] : ~self->kind_bits[i];
  }
  return pieces;
}

// Returns the squares from which a kind of OWN's can move on. It may not stand on the others.
FOLDED bitboard live_squares(int kind) {
  return ranks(kind == KNIGHT ? 2 : kind <= LANCE, RANKS);
}

static inline int kind_at(const position* self, bitboard square) {
  int kind = 0;
  for (int i = 0; i < KIND_BITS; i++) kind |= ((self->kind_bits[i] & square) != 0) << i;
  return kind;
}

static inline void clear_squares(position* self, bitboard squares) {
  for (int side = OWN; side <= OTHER; side++) self->sides[side] &= ~squares;
  for (int i = 0; i < KIND_BITS; i++) self->kind_bits[i] &= ~squares;
}

// Puts a piece on an empty square.
static inline void put_piece(position* self, bitboard square, int side, int kind) {
  self->sides[side] |= square;
  for (int i = 0; i < KIND_BITS; i++) self->kind_bits[i] |= square & -(bitboard)(kind >> i & 1);
}

// Changes to the other player's view.
static void flip(position* self) {
  bitboard own = self->sides[OWN];
  self->sides[OWN] = rotate(self->sides[OTHER]);
  self->sides[OTHER] = rotate(own);
  for (int i = 0; i < KIND_BITS; i++) self->kind_bits[i] = rotate(self->kind_bits[i]);
  for (int kind = 0; kind < HAND_KINDS; kind++) {
    uint8_t count = self->hands[OWN][kind];
    self->hands[OWN][kind] = self->hands[OTHER][kind];
    self->hands[OTHER][kind] = count;
  }
}

// Puts both sides' pieces on an empty board.
static void set_up(position* self) {
  const int back_rank[FILES] = {LANCE, KNIGHT, SILVER, GOLD, KING, GOLD, SILVER, KNIGHT, LANCE};
  for (int side = OWN; side <= OTHER; side++) {
    for (int file = 0; file < FILES; file++) {
      put_piece(self, square_bit(RANKS * file + 6), OWN, PAWN);
      put_piece(self, square_bit(RANKS * file + 8), OWN, back_rank[file]);
    }
    put_piece(self, square_bit(RANKS * 1 + 7), OWN, ROOK);
    put_piece(self, square_bit(RANKS * 7 + 7), OWN, BISHOP);
    flip(self);
  }
}

#endif  // SHOAL_ENVS_PGX_SHOGI_POSITION_H_
