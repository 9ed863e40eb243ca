#include "base/arena.h"

#include <stdlib.h>

#include "base/isa.h"

void* shoal_arena_take(shoal_arena* arena, size_t rows, size_t row_bytes) {
  // an odd number of lines of padding keeps columns of a power-of-two size in different cache sets
  size_t lines = (rows * row_bytes + SHOAL_CACHE_LINE - 1) / SHOAL_CACHE_LINE + 5;
  size_t bytes = arena->is_packed ? (rows * row_bytes + 7) / 8 * 8 : lines * SHOAL_CACHE_LINE;
  void* column = arena->block ? arena->block + arena->used : NULL;
  if (__builtin_add_overflow(arena->used, bytes, &arena->used)) {
    arena->used = SIZE_MAX;  // saturate, so that shoal_arena_fill fails
  }
  return column;
}

void* shoal_arena_fill(shoal_arena* arena) {
  uint8_t* block = arena->used < SIZE_MAX / 2 ? calloc(1, arena->used + SHOAL_CACHE_LINE) : NULL;
  *arena = (shoal_arena){block ? block + (-(uintptr_t)block % SHOAL_CACHE_LINE) : NULL};
  return block;
}
