// The rules of 2048.
//
// The board is a byte for each cell, row by row from the top left. It holds the tile's exponent, so
// 3 is an 8, or 0 if the cell is empty. Four cells are packed in a word, and the functions below
// work on all four at once, without a branch. A mask has 0xFF in the bytes that it selects.

#ifndef SHOAL_ENVS_PGX_PLAY2048_H_
#define SHOAL_ENVS_PGX_PLAY2048_H_

#include <string.h>

#include "shoal/threefry.h"

enum { SIDE = 4, CELLS = SIDE * SIDE };
enum { LEFT, UP, RIGHT, DOWN, DIRECTIONS };

// Returns the mask of a row's bytes that are not 0. They must be below 128.
static inline uint32_t occupied(uint32_t row) {
  return ((row + 0x7F7F7F7F) >> 7 & 0x01010101) * 0xFF;
}

//------------------------------------------ legal moves ------------------------------------------

// Says whether any tile of `from` can move to the same byte of `to`, which is empty or its equal.
static inline bool can_enter(uint32_t from, uint32_t to) {
  return occupied(from) & ~(occupied(to) & occupied(from ^ to));
}

// Returns a bit for each direction in which some tile can move.
static inline uint8_t find_directions(const uint8_t board[CELLS]) {
  uint32_t rows[SIDE];
  memcpy(rows, board, CELLS);
  int found = 0;
  for (int i = 0; i < SIDE; i++) {
    found |= can_enter(rows[i] >> 8, rows[i]) << LEFT | can_enter(rows[i] << 8, rows[i]) << RIGHT;
  }
  for (int i = 1; i < SIDE; i++) {
    found |= can_enter(rows[i], rows[i - 1]) << UP | can_enter(rows[i - 1], rows[i]) << DOWN;
  }
  return (uint8_t)found;
}

//--------------------------------------------- moves ---------------------------------------------

// Drops the masked cells of one row, and moves the cells below them up by one.
static inline void drop_cells(uint32_t rows[SIDE], int row, uint32_t mask) {
  for (int i = row; i < SIDE - 1; i++) rows[i] = (rows[i] & ~mask) | (rows[i + 1] & mask);
  rows[SIDE - 1] &= ~mask;
}

// Returns the sum of a row's tiles.
static inline uint32_t sum_tiles(uint32_t row) {
  uint32_t sum = 0;
  for (int shift = 0; shift < 32; shift += 8) sum += 1U << (row >> shift & 31) & ~1U;
  return sum;
}

// Slides all tiles up, merges equal pairs from the top, and returns the sum of the merged tiles.
static inline uint32_t slide_up(uint32_t rows[SIDE]) {
  for (int i = SIDE - 2; i >= 0; i--) drop_cells(rows, i, ~occupied(rows[i]));
  uint32_t score = 0;
  for (int i = 0; i < SIDE - 1; i++) {
    uint32_t pairs = occupied(rows[i]) & ~occupied(rows[i] ^ rows[i + 1]);
    rows[i] += pairs & 0x01010101;
    score += sum_tiles(rows[i] & pairs);
    drop_cells(rows, i + 1, pairs);
  }
  return score;
}

// Makes a move, by reading the board in an order in which it goes up. Returns its score.
static inline uint32_t slide(uint8_t board[CELLS], int32_t direction) {
  static const uint8_t orders[DIRECTIONS][CELLS] = {
      [LEFT] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15},
      [UP] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
      [RIGHT] = {3, 7, 11, 15, 2, 6, 10, 14, 1, 5, 9, 13, 0, 4, 8, 12},
      [DOWN] = {12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3}};
  const uint8_t* order = orders[direction];
  uint32_t rows[SIDE] = {0};
  for (int i = 0; i < CELLS; i++) rows[i / SIDE] |= (uint32_t)board[order[i]] << i % SIDE * 8;
  uint32_t score = slide_up(rows);
  for (int i = 0; i < CELLS; i++) board[order[i]] = (uint8_t)(rows[i / SIDE] >> i % SIDE * 8);
  return score;
}

//------------------------------------------- new tiles -------------------------------------------

// Returns choice(key, 16, p=board == 0), given uniform(key). That is the first cell at which the
// running count of empty cells reaches a draw. The counts are exact, so it needs none of
// shoal_key_choice's bisection.
static inline uint32_t choose_empty_cell(const uint8_t board[CELLS], float uniform) {
  const uint32_t ones = 0x01010101;  // a product with this has the running sums of a row's bytes
  uint32_t rows[SIDE];
  memcpy(rows, board, CELLS);
  uint32_t counts[SIDE];
  uint32_t total = 0;
  for (int i = 0; i < SIDE; i++) {
    counts[i] = (total + (~occupied(rows[i]) & ones)) * ones;
    total = counts[i] >> 24;
  }
  float drawn = (float)total * (1 - uniform);
  uint32_t needed = (uint32_t)drawn + ((float)(uint32_t)drawn < drawn);

  // the cell's index is the number of cells whose counts fall short
  uint32_t short_cells = 0;
  for (int i = 0; i < SIDE; i++) short_cells += ~(counts[i] + (128 - needed) * ones) >> 7 & ones;
  return short_cells * ones >> 24;
}

// Puts a 2, or one time in ten a 4, in a random empty cell.
static inline void add_tile(uint8_t board[CELLS], shoal_key key) {
  // hashes that do not depend on each other are side by side, so that the processor overlaps them
  shoal_key cell_key = shoal_key_child(key, 0), size_key = shoal_key_child(key, 1);
  float for_cell = shoal_key_uniform(cell_key, 0, 0, 1);
  float for_size = shoal_key_uniform(size_key, 0, 0, 1);
  board[choose_empty_cell(board, for_cell)] = 1 + (1 - for_size > 0.9F);
}

#endif  // SHOAL_ENVS_PGX_PLAY2048_H_
