// Conversions between bitboards and arrays with an element per cell. Cell i is bit i.

#ifndef SHOAL_ENVS_PGX_BITS_H_
#define SHOAL_ENVS_PGX_BITS_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's low byte is written first");

// Returns a word whose byte i is bit i, for the low eight bits. The product is eight copies of the
// low seven bits, seven places apart, so that they do not overlap.
static inline uint64_t pgx_bits_to_bytes(uint64_t bits) {
  return ((bits & 0x7F) * 0x0002040810204081 | (bits & 0x80) << 49) & 0x0101010101010101;
}

// Returns a word whose byte 2 * i is bit i, for the low four bits.
static inline uint64_t pgx_bits_to_even_bytes(uint64_t bits) {
#define SPREAD(four) ((uint64_t)(four)*0x0000200040008001 & 0x0001000100010001)
#define FOUR_FROM(n) SPREAD(n), SPREAD((n) + 1), SPREAD((n) + 2), SPREAD((n) + 3)
  static const uint64_t words[] = {FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)};
#undef FOUR_FROM
#undef SPREAD
  return words[bits & 0xF];
}

// Writes a flag for each of up to 64 cells.
static inline void pgx_write_flags(uint64_t bits, size_t cells, bool* flags) {
  for (size_t cell = 0; cell < cells; cell += 8) {
    uint64_t bytes = pgx_bits_to_bytes(bits >> cell);
    memcpy(flags + cell, &bytes, cells - cell < 8 ? cells - cell : 8);
  }
}

// Writes two flags for each of up to 64 cells, which is two planes with the channels last.
static inline void pgx_write_two_planes(uint64_t first, uint64_t second, size_t cells,
                                        bool* flags) {
#pragma GCC unroll 16
  for (size_t cell = 0; cell < cells; cell += 4) {
    uint64_t bytes = pgx_bits_to_even_bytes(first >> cell) | pgx_bits_to_even_bytes(second >> cell)
                                                                 << 8;
    memcpy(flags + 2 * cell, &bytes, cells - cell < 4 ? 2 * (cells - cell) : 8);
  }
}

// Writes each cell's colour, 0 or 1, or -1 if it is empty.
static inline void pgx_write_colours(const uint64_t stones[2], size_t cells, int32_t* colours) {
  for (size_t cell = 0; cell < cells; cell++) {
    colours[cell] = stones[0] >> cell & 1 ? 0 : stones[1] >> cell & 1 ? 1 : -1;
  }
}

// Returns the cells that have a value.
static inline uint64_t pgx_cells_with(const int32_t* values, size_t cells, int32_t value) {
  uint64_t bits = 0;
  for (size_t cell = 0; cell < cells; cell++) bits |= (uint64_t)(values[cell] == value) << cell;
  return bits;
}

#endif  // SHOAL_ENVS_PGX_BITS_H_
