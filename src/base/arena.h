// Deals out columns from one block. Run the same code twice: with no block, it only measures.

#ifndef SHOAL_BASE_ARENA_H_
#define SHOAL_BASE_ARENA_H_

#include <stddef.h>
#include <stdint.h>

typedef struct shoal_arena {
  uint8_t* block;
  size_t used;
} shoal_arena;

void* shoal_arena_take(shoal_arena* arena, size_t rows, size_t row_bytes);

// Allocates a zeroed block for what has been measured, and starts dealing from it. Returns what to
// free, or NULL.
void* shoal_arena_fill(shoal_arena* arena);

#endif  // SHOAL_BASE_ARENA_H_
