// The number types of a file that is compiled once per instruction set: `real`, a vector of them,
// and a mask. The physics and the renderer are written in these. Envs have shoal/lanes.h instead.
//
// The file first defines LANES_BITS as 64 or 32. It may define LANES_SCALAR for one lane, or
// LANES_NARROW for vectors of at most 32 bytes. The usual operators work on lanes, also with a
// `real` or an integer on one side. A comparison gives a mask, which takes &, | and ~. Write a
// fraction as (real)0.5, or a float32 scalar would be computed in float64.

#ifndef SHOAL_BASE_SIMD_H_
#define SHOAL_BASE_SIMD_H_

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// A small function, and a stage. Stages are kept apart so that each has its own registers and its
// own line in a profile.
#define INLINE static inline __attribute__((always_inline, unused))
#define STAGE static __attribute__((noinline, unused))

// A loop with a constant count, which is unrolled so that its arrays can live in registers.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is a name
#define EACH(index, count) _Pragma("GCC unroll 32") for (int index = 0; index < (count); index++)

#if LANES_BITS == 64
typedef double real;
typedef int64_t real_bits;
#define BY_PRECISION(in_float64, in_float32) in_float64
#else
typedef float real;
typedef int32_t real_bits;
#define BY_PRECISION(in_float64, in_float32) in_float32
#endif

#ifdef LANES_SCALAR

enum { WIDTH = 1 };
typedef real lanes;
typedef int mask;  // only its lowest bit counts, as comparing gives 1 and not all ones
#define LANE(values, index) ((&(values))[index])

INLINE unsigned mask_bits(mask m) {
  return (unsigned)m & 1;
}

INLINE lanes choose(mask m, lanes yes, lanes no) {
  return m & 1 ? yes : no;
}

// Returns `x` where the mask is true, and 0 elsewhere.
INLINE lanes only(mask m, lanes x) {
  return m & 1 ? x : 0;
}

INLINE lanes magnitude(lanes x) {
  return BY_PRECISION(fabs, fabsf)(x);
}

#else

// The x86 intrinsics are only for speed. Each gives the bits of its portable twin.
#if defined(__AVX512F__) && !defined(LANES_NARROW)
#define VECTOR_BYTES 64
#define X86(name) BY_PRECISION(_mm512_##name##_pd, _mm512_##name##_ps)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(name) BY_PRECISION(_mm256_##name##_pd, _mm256_##name##_ps)
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define X86(name) BY_PRECISION(_mm_##name##_pd, _mm_##name##_ps)
#else
#define VECTOR_BYTES 16
#endif
#ifdef X86
#include <immintrin.h>
#endif

enum { WIDTH = VECTOR_BYTES / (LANES_BITS / 8) };
typedef real lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits mask __attribute__((vector_size(VECTOR_BYTES)));  // all ones where true
#define LANE(values, index) (values)[index]

// Returns a bit for each lane of the mask, lane 0 lowest.
INLINE unsigned mask_bits(mask m) {
#if VECTOR_BYTES == 64
  return BY_PRECISION(_mm512_movepi64_mask, _mm512_movepi32_mask)((__m512i)m);
#elif defined(X86)
  return (unsigned)X86(movemask)((lanes)m);
#else
  unsigned bits = 0;
  EACH(l, WIDTH) bits |= (unsigned)m[l] & 1U << l;
  return bits;
#endif
}

INLINE lanes choose(mask m, lanes yes, lanes no) {
#if VECTOR_BYTES == 32
  return X86(blendv)(no, yes, (lanes)m);
#else
  return (lanes)((m & (mask)yes) | (~m & (mask)no));
#endif
}

// Returns `x` where the mask is true, and 0 elsewhere.
INLINE lanes only(mask m, lanes x) {
  return (lanes)(m & (mask)x);
}

INLINE lanes magnitude(lanes x) {
  return (lanes)((mask)x & BY_PRECISION(INT64_MAX, INT32_MAX));
}

#endif  // LANES_SCALAR

#define ZERO ((lanes){0})
#define NOWHERE ((mask){0})

INLINE lanes splat(real value) {
  return value - ZERO;
}

INLINE bool any(mask m) {
  return mask_bits(m) != 0;
}

// These two return `b` if either is NaN.
INLINE lanes lesser(lanes a, lanes b) {
#ifdef X86
  return X86(min)(a, b);
#else
  return choose(a < b, a, b);
#endif
}

INLINE lanes greater(lanes a, lanes b) {
#ifdef X86
  return X86(max)(a, b);
#else
  return choose(a > b, a, b);
#endif
}

// NaN passes through.
INLINE lanes clamp(lanes x, real low, real high) {
  return lesser(splat(high), greater(splat(low), x));
}

INLINE lanes root(lanes x) {
#ifdef X86
  return X86(sqrt)(x);
#else
  EACH(l, WIDTH) LANE(x, l) = BY_PRECISION(sqrt, sqrtf)(LANE(x, l));
  return x;
#endif
}

#endif  // SHOAL_BASE_SIMD_H_
