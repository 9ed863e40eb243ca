// A bump allocator that carves many arrays out of one heap block.
//
// The caller runs the same sequence of shoal_arena_take calls twice. The first pass, on a zeroed
// arena, only adds up the sizes. shoal_arena_fill then allocates the block, and the second pass
// gets real pointers. So a layout is written once, and there is one allocation to check and free.

#ifndef SHOAL_BASE_ARENA_H_
#define SHOAL_BASE_ARENA_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct shoal_arena {
  uint8_t* block;  // aligned to a cache line; NULL while measuring
  size_t used;     // bytes taken so far, or SIZE_MAX after an overflow
  bool is_packed;  // for a message: its arrays and its block are aligned only to 8 bytes
} shoal_arena;

// Returns an array of `rows` rows that starts on a cache line, or NULL while measuring.
void* shoal_arena_take(shoal_arena* arena, size_t rows, size_t row_bytes);

// Allocates a zeroed block of the measured size, and rewinds the arena for the second pass. Returns
// the pointer to pass to free(), or NULL if memory ran out.
void* shoal_arena_fill(shoal_arena* arena);

#endif  // SHOAL_BASE_ARENA_H_
