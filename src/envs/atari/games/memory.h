// Helpers that read bytes, bit fields and BCD numbers from a game's RAM.

#ifndef SHOAL_ENVS_ATARI_GAMES_MEMORY_H_
#define SHOAL_ENVS_ATARI_GAMES_MEMORY_H_

#include "envs/atari/games/games.h"

// Returns a byte of RAM ($80 to $FF) or of the cartridge's RAM ($1080 to $10FF).
static inline int32_t peek(const atari_memory_view* view, int address) {
  return (address & 0x1000 ? view->cartridge_ram : view->ram)[address & 0x7F];
}

static inline int32_t low_digit(const atari_memory_view* view, int address) {
  return peek(view, address) & 0x0F;
}

static inline int32_t high_digit(const atari_memory_view* view, int address) {
  return peek(view, address) >> 4;
}

// Returns a byte as binary-coded decimal. Digits above 9 count at face value.
static inline int32_t bcd(const atari_memory_view* view, int address) {
  return 10 * high_digit(view, address) + low_digit(view, address);
}

// Returns the bits of a byte under `mask`, shifted down. A mask of 0 takes the whole byte.
static inline int32_t peek_field(const atari_memory_view* view, int address, uint8_t mask) {
  return mask ? (peek(view, address) & mask) >> __builtin_ctz(mask) : peek(view, address);
}

#endif  // SHOAL_ENVS_ATARI_GAMES_MEMORY_H_
