// The rules of Othello, on a bitboard for each colour. Square i is bit i, row by row from the top
// left. A move must enclose a run of the other's discs between the new disc and one of the mover's,
// and flips every run that it encloses.

#ifndef SHOAL_ENVS_PGX_OTHELLO_RULES_H_
#define SHOAL_ENVS_PGX_OTHELLO_RULES_H_

#include <stdint.h>

enum { SIZE = 8, CELLS = SIZE * SIZE, AXES = 4 };

// The distance in bits between neighbours along a row, a column and each diagonal.
static const int strides[AXES] = {1, SIZE, SIZE - 1, SIZE + 1};

static const uint64_t first_discs[2] = {0x0000000810000000, 0x0000001008000000};  // by colour

// Returns the discs that could be enclosed along an axis. Leaving out the side columns also keeps a
// run from wrapping around to another row.
static inline uint64_t enclosable(uint64_t discs, int stride) {
  return stride == SIZE ? discs : discs & 0x7E7E7E7E7E7E7E7E;
}

// Returns the runs of `discs` that start just after any of `from`. A run has at most six, and the
// last two steps each add two.
static inline uint64_t runs_after(uint64_t from, uint64_t discs, int stride) {
  uint64_t pairs = discs & discs << stride;
  uint64_t runs = discs & from << stride;
  runs |= discs & runs << stride;
  runs |= pairs & runs << 2 * stride;
  return runs | (pairs & runs << 2 * stride);
}

// Returns the runs that end just before any of `from`.
static inline uint64_t runs_before(uint64_t from, uint64_t discs, int stride) {
  uint64_t pairs = discs & discs >> stride;
  uint64_t runs = discs & from >> stride;
  runs |= discs & runs >> stride;
  runs |= pairs & runs >> 2 * stride;
  return runs | (pairs & runs >> 2 * stride);
}

static inline uint64_t legal_squares(uint64_t own, uint64_t other) {
  uint64_t ends = 0;
  for (int axis = 0; axis < AXES; axis++) {
    int stride = strides[axis];
    ends |= runs_after(own, enclosable(other, stride), stride) << stride;
    ends |= runs_before(own, enclosable(other, stride), stride) >> stride;
  }
  return ends & ~(own | other);
}

// Returns the discs that a new one flips, which is given as its bit.
static inline uint64_t flipped_by(uint64_t disc, uint64_t own, uint64_t other) {
  uint64_t flipped = 0;
  for (int axis = 0; axis < AXES; axis++) {
    int stride = strides[axis];
    uint64_t after = runs_after(disc, enclosable(other, stride), stride);
    uint64_t before = runs_before(disc, enclosable(other, stride), stride);
    flipped |= after & -(uint64_t)((after << stride & own) != 0);
    flipped |= before & -(uint64_t)((before >> stride & own) != 0);
  }
  return flipped;
}

#endif  // SHOAL_ENVS_PGX_OTHELLO_RULES_H_
