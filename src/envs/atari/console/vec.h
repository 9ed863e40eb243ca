// A 32-byte SIMD vector, with an AVX2 and a portable version of each operation.
//
// A vector holds either 32 pixels or a line mask, which is one bit for each of a scanline's 160
// pixels. In a mask, pixel x is bit x / 32 of lane x % 32. In that order an object's mask at any
// position is one unaligned load from a small table, and each chunk of 32 adjacent pixels is one
// bit of every lane, ready for a blend.

#ifndef SHOAL_ENVS_ATARI_CONSOLE_VEC_H_
#define SHOAL_ENVS_ATARI_CONSOLE_VEC_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { ATARI_WIDTH = 160, ATARI_LANES = 32, ATARI_CHUNKS = ATARI_WIDTH / ATARI_LANES };

// The stated alignment keeps structs the same in files compiled for different instruction sets.
typedef uint8_t atari_vec __attribute__((vector_size(ATARI_LANES), aligned(ATARI_LANES)));

#define ATARI_INLINE static inline __attribute__((always_inline))

ATARI_INLINE atari_vec vec_load(const uint8_t* bytes) {
  atari_vec vec;
  memcpy(&vec, bytes, sizeof vec);
  return vec;
}

ATARI_INLINE void vec_store(uint8_t* bytes, atari_vec vec) {
  memcpy(bytes, &vec, sizeof vec);
}

#ifdef __AVX2__

ATARI_INLINE atari_vec vec_splat(uint8_t byte) {
  return (atari_vec)_mm256_set1_epi8((char)byte);
}

// Returns whether any bit is set in both vectors.
ATARI_INLINE bool vec_intersects(atari_vec a, atari_vec b) {
  return !_mm256_testz_si256((__m256i)a, (__m256i)b);
}

// Returns all ones in the lanes that are zero.
ATARI_INLINE atari_vec vec_is_zero(atari_vec vec) {
  return (atari_vec)(vec == 0);
}

// Takes `yes` in the lanes where bit `chunk` of `mask` is set, and `no` in the others.
ATARI_INLINE atari_vec vec_blend(atari_vec mask, int chunk, atari_vec yes, atari_vec no) {
  __m256i on_top = _mm256_slli_epi16((__m256i)mask, 7 - chunk);
  return (atari_vec)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, on_top);
}

#else

// The portable version compares by 16-byte halves. Compilers split the bitwise operations of a wide
// vector well, but compare it byte by byte.
typedef uint8_t atari_half_vec __attribute__((vector_size(ATARI_LANES / 2)));
typedef union atari_halves {
  atari_vec whole;
  atari_half_vec halves[2];
  uint64_t words[4];
} atari_halves;

ATARI_INLINE atari_vec vec_splat(uint8_t byte) {
  atari_half_vec half = (atari_half_vec){0} + byte;
  return (atari_halves){.halves = {half, half}}.whole;
}

ATARI_INLINE bool vec_intersects(atari_vec a, atari_vec b) {
  atari_halves both = {a & b};
  return (both.words[0] | both.words[1] | both.words[2] | both.words[3]) != 0;
}

ATARI_INLINE atari_vec vec_is_zero(atari_vec vec) {
  atari_halves split = {vec};
  split.halves[0] = (atari_half_vec)(split.halves[0] == 0);
  split.halves[1] = (atari_half_vec)(split.halves[1] == 0);
  return split.whole;
}

ATARI_INLINE atari_vec vec_blend(atari_vec mask, int chunk, atari_vec yes, atari_vec no) {
  return yes ^ ((yes ^ no) & vec_is_zero(mask & vec_splat((uint8_t)(1 << chunk))));
}

#endif

#endif  // SHOAL_ENVS_ATARI_CONSOLE_VEC_H_
