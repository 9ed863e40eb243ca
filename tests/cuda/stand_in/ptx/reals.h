// PTX's floating-point types, as doubles.
//
// A double has over twice a float's digits. So a sum, product, quotient or root that is rounded
// first to a double and then to a narrower type is correctly rounded.

#ifndef SHOAL_TESTS_STAND_IN_REALS_H_
#define SHOAL_TESTS_STAND_IN_REALS_H_

#include <float.h>
#include <math.h>

#include "cuda/stand_in/ptx/program.h"

typedef union real_bits {
  uint64_t wide;
  uint32_t narrow;
  double as_double;
  float as_float;
} real_bits;

// The two 16-bit types differ in where the exponent ends.
static inline int fraction_bits(type own) {
  return own.kind == BFLOAT ? 7 : 10;
}

static inline int least_exponent(type own) {
  return own.kind == BFLOAT ? -126 : -14;
}

static inline uint64_t half_infinity(type own) {
  return (uint64_t)0x7fff >> fraction_bits(own) << fraction_bits(own);
}

static inline double from_half(type own, uint64_t bits) {
  uint64_t magnitude = bits & 0x7fff;
  int step = (int)(magnitude >> fraction_bits(own));
  if (step) step--;  // subnormal numbers have the least exponent too
  uint64_t digits = magnitude - ((uint64_t)step << fraction_bits(own));
  double value = ldexp((double)digits, step + least_exponent(own) - fraction_bits(own));
  if (magnitude >= half_infinity(own)) value = magnitude == half_infinity(own) ? INFINITY : NAN;
  return bits & 0x8000 ? -value : value;
}

static inline uint64_t to_half(type own, double value) {
  if (isnan(value)) return 0x7fff;
  uint64_t magnitude = half_infinity(own);
  if (isfinite(value)) {
    int exponent = ilogb(value) > least_exponent(own) ? ilogb(value) : least_exponent(own);
    double digits = fabs(nearbyint(ldexp(value, fraction_bits(own) - exponent)));
    magnitude =
        ((uint64_t)(exponent - least_exponent(own)) << fraction_bits(own)) + (uint64_t)digits;
  }
  return (signbit(value) ? 0x8000 : 0) |
         (magnitude < half_infinity(own) ? magnitude : half_infinity(own));
}

static inline float flushed(const form* how, float value) {
  return HAS(how, ftz) && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

// Reads an operand of a type, which is one of the form's two.
static inline double real_as(const form* how, type own, uint64_t bits) {
  if (own.bits == 32) return flushed(how, (real_bits){.narrow = (uint32_t)bits}.as_float);
  return own.bits == 64 ? (real_bits){bits}.as_double : from_half(own, bits);
}

static inline double real(const form* how, uint64_t bits) {
  return real_as(how, how->type, bits);
}

// Rounds a result to the form's type, in the current rounding mode.
static inline uint64_t rounded(const form* how, double value) {
  if (HAS(how, relu) && value < 0) value = 0;
  if (HAS(how, sat)) value = fmin(fmax(value, 0), 1);
  if (how->type.bits == 32) return (real_bits){.as_float = flushed(how, (float)value)}.narrow;
  return how->type.bits == 64 ? (real_bits){.as_double = value}.wide : to_half(how->type, value);
}

#endif  // SHOAL_TESTS_STAND_IN_REALS_H_
