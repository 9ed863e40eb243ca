// The number types of one build of the stages: `real`, a vector of them, and a mask.
//
// The build defines LANES_BITS as 64 or 32, and LANES_SCALAR for one lane. The usual operators work
// on lanes, also with a `real` or an integer on one side. A comparison gives a mask, which takes &,
// | and ~. Write a fraction as (real)0.5, or a float32 scalar would be computed in float64.

#ifndef SHOAL_PHYSICS_LANES_STAGES_REAL_H_
#define SHOAL_PHYSICS_LANES_STAGES_REAL_H_

#include <math.h>

#include "physics/lanes/tables.h"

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
#if defined(__AVX512F__)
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

_Static_assert((int)WIDTH <= (int)LANES_MAX_WIDTH, "callers have room for LANES_MAX_WIDTH");

#define ZERO ((lanes){0})
#define NOWHERE ((mask){0})

INLINE lanes splat(real value) {
  return value - ZERO;
}

// Returns a constant of the tables.
INLINE real constant(lanes_number value) {
  return value.BY_PRECISION(f64, f32);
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

INLINE lanes clamp_to(lanes x, const lanes_range* range) {
  return clamp(x, constant(range->low), constant(range->high));
}

INLINE lanes root(lanes x) {
#ifdef X86
  return X86(sqrt)(x);
#else
  EACH(l, WIDTH) LANE(x, l) = BY_PRECISION(sqrt, sqrtf)(LANE(x, l));
  return x;
#endif
}

#define MINVAL ((real)1e-15)  // MuJoCo's mjMINVAL
#define MAXVAL ((real)1e10)   // and its mjMAXVAL

//---------------------------------------- sine and cosine ----------------------------------------

#define PI ((real)3.14159265358979323846)

INLINE lanes nearest_whole(lanes x) {
  const real rounder = BY_PRECISION(0x1.8p52, 0x1.8p23F);
  return (x + rounder) - rounder;
}

typedef struct angle {
  lanes sin, cos;
} angle;

// The Taylor series of (sin x - x) / x^3 and of (cos x - 1) / x^2, in x^2. They serve up to pi / 4.
static const real sine_terms[] = {
    (real)(-1. / 6),        (real)(1. / 120),        (real)(-1. / 5040),        (real)(1. / 362880),
    (real)(-1. / 39916800), (real)(1. / 6227020800), (real)(-1. / 1307674368e3)};
static const real cosine_terms[] = {
    (real)(-1. / 2),       (real)(1. / 24),        (real)(-1. / 720),        (real)(1. / 40320),
    (real)(-1. / 3628800), (real)(1. / 479001600), (real)(-1. / 87178291200)};

// Evaluates the first seven terms of a polynomial, or in float32 the first four. Pairing them, as
// in Estrin's scheme, shortens the chain of dependent operations.
INLINE lanes polynomial(lanes x, const real terms[7]) {
  lanes square = x * x;
  lanes sum = (terms[0] + x * terms[1]) + square * (terms[2] + x * terms[3]);
  if (LANES_BITS == 32) return sum;
  return sum + (square * square) * ((terms[4] + x * terms[5]) + square * terms[6]);
}

// Returns the sine and the cosine, to a few units in the last place of 1. It takes Taylor series at
// a quarter of the angle and doubles that twice, which needs no branch or mask for the quadrant.
INLINE angle sine_cosine(lanes x) {
  // take off whole turns; 2 pi is in two parts, of which the first multiplies exactly
  lanes turns = nearest_whole(x * (real)0x1.45f306dc9c883p-3);
  x = x - turns * BY_PRECISION(0x1.921fb544p+2, 0x1.92p+2F);
  x = (x - turns * BY_PRECISION(0x1.0b4611a626331p-32, 0x1.fb5444p-10F)) * (real)0.25;

  lanes square = x * x;
  angle result = {x + x * square * polynomial(square, sine_terms),
                  1 + square * polynomial(square, cosine_terms)};
  EACH(i, 2) {
    lanes twice = result.sin + result.sin;
    result = (angle){twice * result.cos, 1 - twice * result.sin};
  }
  return result;
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_REAL_H_
