// A strip is one bit for each of a line's 160 pixels, in one 32-byte vector.
//
// Pixel x is bit x / 32 of lane x % 32. In that order an object at any position is one unaligned
// load from a small table, and 32 neighbouring pixels are one bit of every lane, ready to blend.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_STRIP_H_
#define SHOAL_ENVS_ATARI_CONSOLE_STRIP_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { ATARI_WIDTH = 160, ATARI_LANES = 32, ATARI_CHUNKS = ATARI_WIDTH / ATARI_LANES };

// The stated alignment keeps structs the same in files compiled for different instruction sets.
typedef uint8_t atari_strip __attribute__((vector_size(ATARI_LANES), aligned(ATARI_LANES)));

#define ATARI_INLINE static inline __attribute__((always_inline))

ATARI_INLINE atari_strip strip_load(const uint8_t* bytes) {
  atari_strip strip;
  memcpy(&strip, bytes, sizeof strip);
  return strip;
}

ATARI_INLINE void strip_store(uint8_t* bytes, atari_strip strip) {
  memcpy(bytes, &strip, sizeof strip);
}

#ifdef __AVX2__

ATARI_INLINE atari_strip strip_of(uint8_t byte) {
  return (atari_strip)_mm256_set1_epi8((char)byte);
}

ATARI_INLINE bool strips_meet(atari_strip a, atari_strip b) {
  return !_mm256_testz_si256((__m256i)a, (__m256i)b);
}

// Returns all ones in the lanes that are zero.
ATARI_INLINE atari_strip strip_is_zero(atari_strip strip) {
  return (atari_strip)(strip == 0);
}

// Takes `yes` in the lanes where bit `chunk` of `mask` is set, and `no` in the others.
ATARI_INLINE atari_strip strip_choose(atari_strip mask, int chunk, atari_strip yes,
                                      atari_strip no) {
  __m256i on_top = _mm256_slli_epi16((__m256i)mask, 7 - chunk);
  return (atari_strip)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, on_top);
}

#else

// Compilers split the bitwise operations of a wide vector well, but compare it byte by byte.
typedef uint8_t atari_half_strip __attribute__((vector_size(ATARI_LANES / 2)));
typedef union atari_halves {
  atari_strip whole;
  atari_half_strip halves[2];
  uint64_t words[4];
} atari_halves;

ATARI_INLINE atari_strip strip_of(uint8_t byte) {
  atari_half_strip half = (atari_half_strip){0} + byte;
  return (atari_halves){.halves = {half, half}}.whole;
}

ATARI_INLINE bool strips_meet(atari_strip a, atari_strip b) {
  atari_halves both = {a & b};
  return (both.words[0] | both.words[1] | both.words[2] | both.words[3]) != 0;
}

ATARI_INLINE atari_strip strip_is_zero(atari_strip strip) {
  atari_halves split = {strip};
  split.halves[0] = (atari_half_strip)(split.halves[0] == 0);
  split.halves[1] = (atari_half_strip)(split.halves[1] == 0);
  return split.whole;
}

ATARI_INLINE atari_strip strip_choose(atari_strip mask, int chunk, atari_strip yes,
                                      atari_strip no) {
  return yes ^ ((yes ^ no) & strip_is_zero(mask & strip_of((uint8_t)(1 << chunk))));
}

#endif

#endif  // SHOAL_ENVS_ATARI_CONSOLE_STRIP_H_
