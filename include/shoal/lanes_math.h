// Sine, cosine and angle wrapping over lanes, for any argument.
//
// A lane's result depends on that lane alone, even where another lane forces the slow path, and not
// on the platform's libm. The error is below one unit in the last place.
// scripts/sincos_constants.py derives the constants.

#ifndef SHOAL_LANES_MATH_H_
#define SHOAL_LANES_MATH_H_

#include <math.h>

#include "shoal/lanes.h"

#define SHOAL_PI 0x1.921fb54442d18p+1

// Adding this constant rounds a double to an integer, and leaves that in the low bits of the sum.
#define SHOAL_ROUNDER_ 0x1.8p52

typedef struct shoal_sine_cosine {
  shoal_lanes sin;
  shoal_lanes cos;
} shoal_sine_cosine;

// A range-reduced angle: whole quarter turns (in the low two bits) plus the unevaluated sum
// head + tail, which is within pi / 4 of zero.
typedef struct shoal_reduced_ {
  shoal_words_ quarters;
  shoal_lanes head;
  shoal_lanes tail;
} shoal_reduced_;

// Range reduction for the lanes beyond 2^20, by the Payne-Hanek method: multiplies in integers by a
// window of the binary digits of 2 / pi.
__attribute__((noinline, cold, unused)) static void shoal_reduce_huge_(const shoal_lanes* x,
                                                                       shoal_reduced_* angle) {
  static const uint64_t digits[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

  for (int l = 0; l < SHOAL_LANES; l++) {
    double size = fabs(SHOAL_LANE(*x, l));
    if (!isfinite(size) || size <= 0x1p20) continue;

    // size is mantissa * 2^exponent; digits before the window would add only whole turns
    uint64_t bits = SHOAL_LANE(shoal_bits_(shoal_abs(*x)), l);
    uint64_t mantissa = (bits & 0xfffffffffffff) | 0x10000000000000;
    int exponent = (int)(bits >> 52) - 1075;
    int start = exponent + 62;
    uint64_t window[3];
    for (int i = 0; i < 3; i++) {
      const uint64_t* pair = &digits[start / 64 + i];
      window[i] = (uint64_t)(shoal_join_(pair[1], pair[0]) >> (64 - start % 64));
    }

    // the fraction of a whole turn, in units of 2^-128
    shoal_uint128_ turn = shoal_join_(window[1], window[0]) * mantissa;
    turn += (shoal_uint128_)window[2] * mantissa >> 64;
    if (SHOAL_LANE(*x, l) < 0) turn = -turn;

    // split it into the nearest quarter turn and a signed remainder
    uint64_t quarters = (uint64_t)((turn + ((shoal_uint128_)1 << 125)) >> 126);
    __extension__ __int128 rest = (__int128)(turn - ((shoal_uint128_)quarters << 126));

    // convert to radians; the leading digits of the two factors multiply exactly
    double leading = (float)rest;
    double trailing = __extension__(double)(rest - (__int128)leading);
    double rough = leading * 0x1.921fb5p+2;
    double lost = leading * 0x1.110b4611a6263p-24 + trailing * (2 * SHOAL_PI);
    double head = rough + lost;
    SHOAL_LANE(angle->quarters, l) = quarters;
    SHOAL_LANE(angle->head, l) = head * 0x1p-128;
    SHOAL_LANE(angle->tail, l) = ((rough - head) + lost) * 0x1p-128;
  }
}

// Range reduction by the Cody-Waite method, with a slow path for huge angles.
SHOAL_INLINE shoal_reduced_ shoal_reduce_(shoal_lanes x) {
  shoal_lanes shifted = x * (2 / SHOAL_PI) + SHOAL_ROUNDER_;
  shoal_lanes quarters = shifted - SHOAL_ROUNDER_;

  // subtract pi / 2 in three parts; the first two are short enough to multiply exactly
  shoal_lanes first = x - quarters * 0x1.921fb544p+0;
  shoal_lanes second = quarters * 0x1.0b4611a6p-34;
  shoal_lanes rough = first - second;
  shoal_lanes lost = (first - rough) - second - quarters * 0x1.3198a2e037073p-69;
  shoal_lanes head = rough + lost;
  shoal_reduced_ angle = {shoal_bits_(shifted), head, (rough - head) + lost};

  // work on copies, so that the usual path keeps its values in registers
  if (__builtin_expect(shoal_any_beyond(x, 0x1p20), 0)) {
    shoal_lanes huge = x;
    shoal_reduced_ redone = angle;
    shoal_reduce_huge_(&huge, &redone);
    angle = redone;
  }
  return angle;
}

// Evaluates a polynomial in z with five or six terms. Pairing the terms, as in Estrin's scheme,
// shortens the chain of dependent operations.
SHOAL_INLINE shoal_lanes shoal_polynomial_(shoal_lanes z, const double* terms, int count) {
  shoal_lanes z2 = z * z;
  shoal_lanes top = count == 6 ? terms[4] + z * terms[5] : shoal_splat(terms[4]);
  return (terms[0] + z * terms[1]) + z2 * ((terms[2] + z * terms[3]) + z2 * top);
}

// Returns the higher-order parts of the sine and the cosine, such that sin x = x + rest.sin and
// cos x = rough + rest.cos, given five or six coefficients for each. `rough` is 1 - x * x / 2, and
// rest.cos makes up for its rounding error.
SHOAL_INLINE shoal_sine_cosine shoal_rests_(shoal_lanes x, shoal_lanes rough, const double* sine,
                                            const double* cosine, int count) {
  shoal_lanes z = x * x;
  shoal_sine_cosine rest = {x * z * shoal_polynomial_(z, sine, count),
                            ((1 - rough) - 0.5 * z) + z * z * shoal_polynomial_(z, cosine, count)};
  return rest;
}

// Returns the sine and the cosine. Infinities and NaN give NaN.
SHOAL_INLINE shoal_sine_cosine shoal_sincos(shoal_lanes x) {
  static const double sine_terms[] = {-0x1.5555555555548p-3,  0x1.111111110f77cp-7,
                                      -0x1.a01a019bf7b80p-13, 0x1.71de35649261bp-19,
                                      -0x1.ae5e590ebbbd7p-26, 0x1.5d8f93d3b715cp-33};
  static const double cosine_terms[] = {0x1.555555555554bp-5,  -0x1.6c16c16c1504ap-10,
                                        0x1.a01a019c974bbp-16, -0x1.27e4f7f8c0713p-22,
                                        0x1.1ee9e13c35f36p-29, -0x1.8fa98040275e5p-37};
  shoal_reduced_ angle = shoal_reduce_(x);
  shoal_lanes rough = 1 - 0.5 * (angle.head * angle.head);
  shoal_sine_cosine rest = shoal_rests_(angle.head, rough, sine_terms, cosine_terms, 6);
  shoal_lanes sine = angle.head + (rest.sin + angle.tail * rough);
  shoal_lanes cosine = rough + (rest.cos - angle.tail * angle.head);

  // each quarter turn swaps the two and negates one
  shoal_mask odd = -(shoal_mask)(angle.quarters & 1);
  shoal_words_ sine_sign = angle.quarters >> 1 << 63;
  shoal_words_ cosine_sign = (angle.quarters + 1) >> 1 << 63;
  shoal_sine_cosine result = {
      shoal_from_bits_(shoal_bits_(shoal_select(odd, cosine, sine)) ^ sine_sign),
      shoal_from_bits_(shoal_bits_(shoal_select(odd, sine, cosine)) ^ cosine_sign)};
  return result;
}

// Like shoal_sincos, but faster and more often correctly rounded for angles up to 0.3.
SHOAL_INLINE shoal_sine_cosine shoal_sincos_small(shoal_lanes x) {
  static const double sine_terms[] = {-0x1.5555555555554p-3, 0x1.111111111060bp-7,
                                      -0x1.a01a019835a28p-13, 0x1.71de118604901p-19,
                                      -0x1.ada0d6227f5e6p-26};
  static const double cosine_terms[] = {0x1.5555555555555p-5, -0x1.6c16c16c165f2p-10,
                                        0x1.a01a019b901d9p-16, -0x1.27e4e3dc7327fp-22,
                                        0x1.1e7cefc72f49bp-29};
  shoal_lanes rough = 1 - 0.5 * (x * x);
  shoal_sine_cosine rest = shoal_rests_(x, rough, sine_terms, cosine_terms, 5);
  shoal_sine_cosine result = {x + rest.sin, rough + rest.cos};
  if (__builtin_expect(shoal_any_beyond(x, 0.3), 0)) {
    shoal_sine_cosine general = shoal_sincos(x);
    result.sin = shoal_select(shoal_abs(x) > 0.3, general.sin, result.sin);
    result.cos = shoal_select(shoal_abs(x) > 0.3, general.cos, result.cos);
  }
  return result;
}

SHOAL_INLINE shoal_lanes shoal_sin(shoal_lanes x) {
  return shoal_sincos(x).sin;
}

SHOAL_INLINE shoal_lanes shoal_cos(shoal_lanes x) {
  return shoal_sincos(x).cos;
}

// Recomputes the remainder of the lanes beyond 2^26 with fmod, which is exact on every platform.
__attribute__((noinline, cold, unused)) static void shoal_remainder_huge_(const shoal_lanes* x,
                                                                          shoal_lanes* rest) {
  for (int l = 0; l < SHOAL_LANES; l++) {
    double angle = SHOAL_LANE(*x, l);
    if (fabs(angle) > 0x1p26) SHOAL_LANE(*rest, l) = fmod(angle, 2 * SHOAL_PI);
  }
}

// Returns what Python's (x + pi) % (2 * pi) - pi would: the angle, brought within pi of zero.
SHOAL_INLINE shoal_lanes shoal_wrap_angle(shoal_lanes x) {
  // the remainder is exact, as 2 pi is split into two parts that multiply without rounding
  shoal_lanes angle = x + SHOAL_PI;
  shoal_lanes turns = (angle * (0.5 / SHOAL_PI) + SHOAL_ROUNDER_) - SHOAL_ROUNDER_;
  shoal_lanes rest = (angle - turns * 0x1.921fb5p+2) - turns * 0x1.110b46p-24;
  if (__builtin_expect(shoal_any_beyond(angle, 0x1p26), 0)) {
    shoal_lanes huge = angle;
    shoal_lanes redone = rest;
    shoal_remainder_huge_(&huge, &redone);
    rest = redone;
  }
  return shoal_select(rest < 0, rest + 2 * SHOAL_PI, rest) - SHOAL_PI;
}

#endif  // SHOAL_LANES_MATH_H_
