// What one build of the stages adds to the numbers of base/simd.h: constants, sine and cosine.

#ifndef SHOAL_PHYSICS_LANES_STAGES_REAL_H_
#define SHOAL_PHYSICS_LANES_STAGES_REAL_H_

#include "base/simd.h"
#include "physics/lanes/tables.h"

_Static_assert((int)WIDTH <= (int)LANES_MAX_WIDTH, "callers have room for LANES_MAX_WIDTH");

// Returns a constant of the tables.
INLINE real constant(lanes_number value) {
  return value.BY_PRECISION(f64, f32);
}

INLINE lanes clamp_to(lanes x, const lanes_range* range) {
  return clamp(x, constant(range->low), constant(range->high));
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
