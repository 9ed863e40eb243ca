// The reward curves of dm_control.utils.rewards.tolerance: 1 within bounds, and falling with the
// distance from them.
//
// Here that function is two calls. margins_outside measures the distance, and a curve maps it to a
// reward, as in gaussian(margins_outside(x, low, high, margin)).

#ifndef SHOAL_ENVS_DM_CONTROL_REWARDS_H_
#define SHOAL_ENVS_DM_CONTROL_REWARDS_H_

#include <math.h>
#include <stddef.h>

// Returns the distance of `x` from [low, high] in units of `margin`, or 0 if it is inside.
static inline double margins_outside(double x, double low, double high, double margin) {
  return (x < low ? low - x : x > high ? x - high : 0) / margin;
}

static inline double margins_below(double x, double low, double margin) {
  return margins_outside(x, low, INFINITY, margin);
}

// gaussian, long_tail and reciprocal are 0.1 at one margin, the reference's default.
static inline double gaussian(double margins) {
  double scaled = margins * sqrt(-2 * log(0.1));
  return exp(-0.5 * (scaled * scaled));
}

static inline double long_tail(double margins) {
  return 1 / (9 * margins * margins + 1);
}

static inline double reciprocal(double margins) {
  return 1 / (9 * margins + 1);
}

static inline double linear(double margins, double at_one_margin) {
  return fmax(0, 1 - margins * (1 - at_one_margin));
}

// Returns a factor that favours small controls: 1 for none, and 0.8 for full control on every
// actuator.
static inline double small_control(const double* controls, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += fmax(0, 1 - controls[i] * controls[i]);
  return (4 + sum / (double)count) / 5;
}

#endif  // SHOAL_ENVS_DM_CONTROL_REWARDS_H_
