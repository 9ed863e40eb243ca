// MinAtar's board: 10 by 10 cells, with x from the left and y from the top.
//
// An observation has a channel for each kind of object, as float32 [y][x][channel], and is 1 where
// such an object is. A game that has many objects of a kind keeps them as a bitmap.

#ifndef SHOAL_ENVS_MINATAR_BOARD_H_
#define SHOAL_ENVS_MINATAR_BOARD_H_

#include "shoal/types.h"

enum { SIDE = 10, LAST = SIDE - 1, CELLS = SIDE * SIDE };

static inline bool is_on_board(int32_t coordinate) {
  return (uint32_t)coordinate < SIDE;
}

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
  int32_t raised = value > low ? value : low;
  return raised < high ? raised : high;
}

// Returns the change in x of a move in a direction.
static inline int32_t heading(bool is_rightward) {
  return 2 * is_rightward - 1;
}

//-------------------------------------------- bitmaps --------------------------------------------

// A set of cells: bit x of row y.
typedef struct bitmap {
  uint16_t rows[SIDE];
} bitmap;

enum { FULL_ROW = (1 << SIDE) - 1 };

// Returns a column's bit in a row. State may be arbitrary bytes, so any x must give one.
static inline uint16_t bit_of(int32_t x) {
  return (uint16_t)(1 << (x & 15));
}

// Returns the columns that have any of a bitmap's cells, as a row.
static inline uint32_t columns_of(const bitmap* map) {
  uint32_t columns = 0;
  for (int y = 0; y < SIDE; y++) columns |= map->rows[y];
  return columns & FULL_ROW;
}

//------------------------------------------ observations -----------------------------------------

// One env's observation, which starts as zeros.
typedef struct canvas {
  float* values;
  int channels;
} canvas;

// Writes a 0 or a 1 in a channel of a cell, which must be on the board.
static inline void put(canvas obs, int32_t x, int32_t y, int channel, int32_t value) {
  obs.values[(y * SIDE + x) * obs.channels + channel] = (float)value;
}

// Marks a cell in a channel, unless the cell is off the board.
static inline void mark(canvas obs, int32_t x, int32_t y, int channel) {
  if (is_on_board(x) && is_on_board(y)) put(obs, x, y, channel, 1);
}

// Writes a whole row of a channel. That is cheaper than a branch on each bit, which mispredicts.
static inline void mark_row(canvas obs, uint32_t row, int y, int channel) {
  for (int x = 0; x < SIDE; x++) put(obs, x, y, channel, (int32_t)(row >> x & 1));
}

static inline void mark_bitmap(canvas obs, const bitmap* map, int channel) {
  for (int y = 0; y < SIDE; y++) {
    if (map->rows[y]) mark_row(obs, map->rows[y], y, channel);
  }
}

#endif  // SHOAL_ENVS_MINATAR_BOARD_H_
