// Sets of squares on shogi's board, and the shifts that move all of a set's pieces at once.
//
// Square 9 * file + rank is that bit. Files count from the right, and ranks from the far side:
//
//   72 63 .. 9  0
//   73 64 .. 10 1
//   :           :
//   80 71 .. 17 8

#ifndef SHOAL_ENVS_PGX_SHOGI_BITBOARD_H_
#define SHOAL_ENVS_PGX_SHOGI_BITBOARD_H_

#include <stdbool.h>
#include <stdint.h>

// Marks a function that folds to a few instructions once its direction is a constant.
#define FOLDED static inline __attribute__((always_inline))

enum { FILES = 9, RANKS = 9, SQUARES = FILES * RANKS };

// A set of squares. It is aligned as a word is, since that is all that a column of state promises.
typedef unsigned __int128 bitboard __attribute__((aligned(8)));

typedef struct direction {
  int left, down;
} direction;

static const bitboard all_squares = ((bitboard)1 << SQUARES) - 1;

FOLDED bitboard square_bit(int square) {
  return (bitboard)1 << square;
}

FOLDED bool has_several(bitboard squares) {
  return squares & (squares - 1);
}

static inline int count_squares(bitboard squares) {
  return __builtin_popcountll((uint64_t)squares) + __builtin_popcountll((uint64_t)(squares >> 64));
}

// Returns the squares of the ranks from `first` up to `end`, which is left out.
FOLDED bitboard ranks(int first, int end) {
  return all_squares / ((1 << RANKS) - 1) * ((1U << end) - (1U << first));
}

// Returns every file that has one of the squares. The sum carries into a file's last rank.
FOLDED bitboard files_with(bitboard squares) {
  bitboard rest = ranks(0, RANKS - 1);
  bitboard marks = (((squares & rest) + rest) | squares) & ranks(RANKS - 1, RANKS);
  return (marks << 1) - (marks >> (RANKS - 1));
}

static inline uint64_t reverse_bits(uint64_t word) {
  word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
  word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
  word = (word & 0x0F0F0F0F0F0F0F0F) << 4 | (word >> 4 & 0x0F0F0F0F0F0F0F0F);
  return __builtin_bswap64(word);
}

// Returns the squares as the other player numbers them.
static inline bitboard rotate(bitboard squares) {
  bitboard low = reverse_bits((uint64_t)squares), high = reverse_bits((uint64_t)(squares >> 64));
  return (low << 64 | high) >> (128 - SQUARES);
}

//-------------------------------------------- shifts ---------------------------------------------

FOLDED direction opposite(direction way) {
  return (direction){-way.left, -way.down};
}

// Returns the squares on which a step can end without having wrapped into another file.
FOLDED bitboard landings(direction way) {
  return way.down < 0 ? ranks(0, RANKS + way.down) : ranks(way.down, RANKS);
}

FOLDED bitboard shift_and_wrap(bitboard squares, direction way, int steps) {
  int bits = (RANKS * way.left + way.down) * steps;
  return bits < 0 ? squares >> -bits : squares << bits;
}

// Returns the squares that are one step on.
FOLDED bitboard shift(bitboard squares, direction way) {
  return shift_and_wrap(squares, way, 1) & landings(way);
}

// Returns the squares that are any number of steps on, as far as the first that is not empty. This
// is a Kogge-Stone fill: each round doubles the distance covered.
FOLDED bitboard slide(bitboard squares, direction way, bitboard empty) {
  empty &= landings(way);
  squares |= empty & shift_and_wrap(squares, way, 1);
  empty &= shift_and_wrap(empty, way, 1);
  squares |= empty & shift_and_wrap(squares, way, 2);
  empty &= shift_and_wrap(empty, way, 2);
  squares |= empty & shift_and_wrap(squares, way, 4);
  return shift(squares, way);
}

#endif  // SHOAL_ENVS_PGX_SHOGI_BITBOARD_H_
