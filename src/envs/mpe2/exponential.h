// The exponential and the softplus function, in plain arithmetic so that no result depends on libm.

#ifndef SHOAL_ENVS_MPE2_EXPONENTIAL_H_
#define SHOAL_ENVS_MPE2_EXPONENTIAL_H_

#include <math.h>
#include <stdint.h>
#include <string.h>

// Returns exp(x), for x within 700 of zero.
static inline double mpe2_exp(double x) {
  // exp(x) = 2^doublings * exp(rest); the first part of ln 2 is short enough to multiply exactly
  int doublings = (int)(x * 0x1.71547652b82fep+0 + (x < 0 ? -0.5 : 0.5));
  double rest = (x - doublings * 0x1.62e42feep-1) - doublings * 0x1.a39ef35793c76p-33;

  // a Taylor series, whose next term is below 2^-57
  double sum = 1;
#pragma GCC unroll 16
  for (int n = 13; n > 0; n--) sum = 1 + sum * (rest * (1.0 / n));

  uint64_t bits = (uint64_t)(1023 + doublings) << 52;
  double scale = 0;
  memcpy(&scale, &bits, sizeof scale);
  return sum * scale;
}

// Returns log(1 + exp(x)), to within exp(-60). NaN passes through.
static inline double mpe2_softplus(double x) {
  double ramp = x < 0 ? 0 : x;
  if (!(fabs(x) < 60)) return ramp;

  // log(1 + t) = 2 atanh(t / (2 + t)), and that ratio is at most a third
  double t = mpe2_exp(-fabs(x));
  double ratio = t / (2 + t);
  double sum = 0;
#pragma GCC unroll 32
  for (int n = 33; n > 0; n -= 2) sum = 1.0 / n + sum * (ratio * ratio);
  return ramp + 2 * ratio * sum;
}

#endif  // SHOAL_ENVS_MPE2_EXPONENTIAL_H_
