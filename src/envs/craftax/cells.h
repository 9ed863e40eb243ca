// The cells of a square map: indexing them as JAX does, and choosing one at random.
//
// A set of cells is a word for each row, whose bit c stands for column c.

#ifndef SHOAL_ENVS_CRAFTAX_CELLS_H_
#define SHOAL_ENVS_CRAFTAX_CELLS_H_

#include "envs/craftax/points.h"
#include "envs/craftax/scratch.h"
#include "shoal/threefry.h"

// Returns the index that a write to an array's axis uses, or -1 if it is dropped. A negative index
// counts from the end.
static inline int32_t craftax_written_index(int32_t index, int32_t size) {
  if (index < -size || index >= size) return -1;
  return index < 0 ? index + size : index;
}

// Returns the index that a read uses. It is that of a write, or else the nearer end.
static inline int32_t craftax_read_index(int32_t index, int32_t size) {
  if (index < -size) return 0;
  if (index >= size) return size - 1;
  return index < 0 ? index + size : index;
}

// Returns the cell that a write to `at` changes, which is off the map if the write is dropped.
static inline craftax_point craftax_written_cell(craftax_point at, int32_t size) {
  return (craftax_point){craftax_written_index(at.row, size),
                         craftax_written_index(at.column, size)};
}

// Changes the block at any place, as JAX would write it.
static inline void craftax_put_block(uint8_t* blocks, int32_t size, craftax_point at,
                                     uint8_t block) {
  at = craftax_written_cell(at, size);
  if (is_within(at, size)) blocks[at.row * size + at.column] = block;
}

// Returns whether one of the eight cells around a place has a block.
static inline bool craftax_is_beside(const uint8_t* blocks, int32_t size, craftax_point centre,
                                     uint8_t block) {
  for (int row = -1; row <= 1; row++) {
    for (int column = -1; column <= 1; column++) {
      craftax_point at = add_points(centre, (craftax_point){row, column});
      if (!(row || column) || !is_within(at, size)) continue;
      if (blocks[at.row * size + at.column] == block) return true;
    }
  }
  return false;
}

// Returns the set of a row's cells that hold `block`. `size` is up to 64.
uint64_t shoal_craftax_find_in_row(const uint8_t* row, int size, uint8_t block);

// Returns row * size + column for a cell of a set, or 0 if it is empty. That is the reference's
// choice(key, size * size, p=is_in_set / is_in_set.sum()).
int shoal_craftax_choose_cell(shoal_key key, const uint64_t* cells, int size,
                              craftax_scratch* scratch);

#endif  // SHOAL_ENVS_CRAFTAX_CELLS_H_
