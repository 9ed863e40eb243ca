// One thread's scratch memory, for both games. These arrays would overflow a small thread's stack.

#ifndef SHOAL_ENVS_CRAFTAX_SCRATCH_H_
#define SHOAL_ENVS_CRAFTAX_SCRATCH_H_

#include <stdint.h>
#include <stdlib.h>

#include "base/isa.h"

enum {
  CRAFTAX_MAX_SIZE = 64,  // cells along a map's side
  CRAFTAX_MAX_CELLS = CRAFTAX_MAX_SIZE * CRAFTAX_MAX_SIZE,
  CRAFTAX_DRAWS_AT_ONCE = 16,
};

// The four noises that shape a map, with a value for each cell.
typedef struct craftax_relief {
  float water[CRAFTAX_MAX_CELLS];
  float mountain[CRAFTAX_MAX_CELLS];
  float tunnels[CRAFTAX_MAX_CELLS];
  float forest[CRAFTAX_MAX_CELLS];
} craftax_relief;

// Some cells of a map, each with room for a draw. Its arrays are padded for whole vectors.
typedef struct craftax_cell_list {
  float draws[CRAFTAX_MAX_CELLS + CRAFTAX_DRAWS_AT_ONCE];
  uint16_t cells[CRAFTAX_MAX_CELLS + CRAFTAX_DRAWS_AT_ONCE];
  int count;
} craftax_cell_list;

typedef struct craftax_scratch {
  _Alignas(SHOAL_CACHE_LINE) craftax_relief relief;
  float sums[CRAFTAX_MAX_CELLS];  // of the cells' weights, to choose one
  craftax_cell_list list;
} craftax_scratch;

// An env's `open_scratch`. Its `close_scratch` is `free`.
static inline void* craftax_open_scratch(const void* model) {
  (void)model;
  return aligned_alloc(_Alignof(craftax_scratch), sizeof(craftax_scratch));
}

#endif  // SHOAL_ENVS_CRAFTAX_SCRATCH_H_
