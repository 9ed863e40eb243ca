// Bitboards of a square board with more than 64 cells, for Go and hex. The including file gives
// SIZE, the cells in a row, and NEIGHBOURS, which is 4, or 6 if the cells are hexagons.
//
// Cell i is bit i % 64 of word i / 64, row by row from the top left. Every loop over the words has
// a constant length, so the compiler unrolls it, and folds the masks of rows and columns.

#ifndef SHOAL_ENVS_PGX_SQUARE_BITBOARD_H_
#define SHOAL_ENVS_PGX_SQUARE_BITBOARD_H_

#include "envs/pgx/bits.h"

enum { CELLS = SIZE * SIZE, WORDS = (CELLS + 63) / 64 };

typedef struct bitboard {
  uint64_t words[WORDS];
} bitboard;

//---------------------------------------- set operations -----------------------------------------

static inline bitboard either(bitboard a, bitboard b) {
  for (int i = 0; i < WORDS; i++) a.words[i] |= b.words[i];
  return a;
}

static inline bitboard both(bitboard a, bitboard b) {
  for (int i = 0; i < WORDS; i++) a.words[i] &= b.words[i];
  return a;
}

static inline bitboard without(bitboard a, bitboard b) {
  for (int i = 0; i < WORDS; i++) a.words[i] &= ~b.words[i];
  return a;
}

static inline bool has_any(bitboard cells) {
  uint64_t any = 0;
  for (int i = 0; i < WORDS; i++) any |= cells.words[i];
  return any;
}

static inline int count_cells(bitboard cells) {
  int count = 0;
  for (int i = 0; i < WORDS; i++) count += __builtin_popcountll(cells.words[i]);
  return count;
}

// Returns the lowest cell, or -1 if there is none.
static inline int first_cell(bitboard cells) {
  int first = -1;
  for (int i = WORDS - 1; i >= 0; i--) {
    if (cells.words[i]) first = 64 * i + __builtin_ctzll(cells.words[i]);
  }
  return first;
}

// Returns a bitboard of one cell, which is empty for -1.
static inline bitboard only(int cell) {
  unsigned place = (unsigned)cell;
  bitboard cells;
  for (unsigned i = 0; i < WORDS; i++) cells.words[i] = (uint64_t)(place / 64 == i) << place % 64;
  return cells;
}

// Removes the lowest cell and returns it, or -1 if there is none.
static inline int take_first(bitboard* cells) {
  int first = first_cell(*cells);
  *cells = without(*cells, only(first));
  return first;
}

//------------------------------------------- geometry --------------------------------------------

static inline size_t cells_in_word(size_t word) {
  return word < WORDS - 1 ? 64 : CELLS - 64 * word;
}

static inline bitboard whole_board(void) {
  bitboard cells;
  for (size_t i = 0; i < WORDS; i++) cells.words[i] = UINT64_MAX >> (64 - cells_in_word(i));
  return cells;
}

static inline bitboard empty_cells(const bitboard stones[2]) {
  return without(whole_board(), either(stones[0], stones[1]));
}

static inline bitboard whole_column(int column) {
  const uint64_t row_starts = UINT64_MAX / ((1 << SIZE) - 1) >> 64 % SIZE << SIZE | 1;
  bitboard cells;
  for (int i = 0; i < WORDS; i++) {
    cells.words[i] = row_starts << (column + SIZE - 64 * i % SIZE) % SIZE;
  }
  return both(cells, whole_board());
}

// Adds `places`, from 1 to 63, to each cell's number.
static inline bitboard shift_forward(bitboard cells, int places) {
  for (int i = WORDS - 1; i >= 0; i--) {
    cells.words[i] = cells.words[i] << places | (i ? cells.words[i - 1] >> (64 - places) : 0);
  }
  return cells;
}

// Subtracts `places`, from 1 to 63, from each cell's number.
static inline bitboard shift_back(bitboard cells, int places) {
  for (int i = 0; i < WORDS; i++) {
    uint64_t next = i + 1 < WORDS ? cells.words[i + 1] : 0;
    cells.words[i] = cells.words[i] >> places | next << (64 - places);
  }
  return cells;
}

// Returns the cells that are adjacent to any of these. A hexagon also touches the cells to its
// lower left and upper right.
static inline __attribute__((always_inline)) bitboard neighbours(bitboard cells) {
  bitboard left = shift_back(without(cells, whole_column(0)), 1);
  bitboard right = shift_forward(without(cells, whole_column(SIZE - 1)), 1);
  bitboard below = shift_forward(NEIGHBOURS == 6 ? either(cells, left) : cells, SIZE);
  bitboard above = shift_back(NEIGHBOURS == 6 ? either(cells, right) : cells, SIZE);
  return both(either(either(left, right), either(below, above)), whole_board());
}

// Returns the connected components of `region` that contain any of `seeds`.
static inline bitboard flood_fill(bitboard seeds, bitboard region) {
  bitboard filled = both(seeds, region);
  for (bitboard added = filled; has_any(added); filled = either(filled, added)) {
    added = both(neighbours(added), without(region, filled));
  }
  return filled;
}

//------------------------------------------ conversions ------------------------------------------

static inline void write_cell_flags(bitboard cells, bool* flags) {
  for (size_t i = 0; i < WORDS - 1; i++) pgx_write_flags(cells.words[i], 64, flags + 64 * i);
  pgx_write_flags(cells.words[WORDS - 1], cells_in_word(WORDS - 1), flags + (CELLS - CELLS % 64));
}

// Writes each cell's colour, 0 or 1, or -1 if it is empty.
static inline void write_board(const bitboard stones[2], int32_t* colours) {
  for (size_t i = 0; i < WORDS; i++) {
    const uint64_t words[] = {stones[0].words[i], stones[1].words[i]};
    pgx_write_colours(words, cells_in_word(i), colours + 64 * i);
  }
}

// Reads each colour's stones from such an array.
static inline void read_board(const int32_t* colours, bitboard stones[2]) {
  for (int32_t colour = 0; colour < 2; colour++) {
    for (size_t i = 0; i < WORDS; i++) {
      stones[colour].words[i] = pgx_cells_with(colours + 64 * i, cells_in_word(i), colour);
    }
  }
}

#endif  // SHOAL_ENVS_PGX_SQUARE_BITBOARD_H_
