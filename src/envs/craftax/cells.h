// The cells of a square map: indexing them as JAX does, and choosing one at random.
//
// A set of cells is a word for each row, whose bit c stands for column c.

#ifndef SHOAL_ENVS_CRAFTAX_CELLS_H_
#define SHOAL_ENVS_CRAFTAX_CELLS_H_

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

// Returns the set of a row's cells that hold `block`. `size` is up to 64.
uint64_t shoal_craftax_find_in_row(const uint8_t* row, int size, uint8_t block);

// Returns row * size + column for a cell of a set, or 0 if it is empty. That is the reference's
// choice(key, size * size, p=is_in_set / is_in_set.sum()).
int shoal_craftax_choose_cell(shoal_key key, const uint64_t* cells, int size,
                              craftax_scratch* scratch);

#endif  // SHOAL_ENVS_CRAFTAX_CELLS_H_
