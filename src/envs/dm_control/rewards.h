// dm_control's rewards: 1 within bounds, and falling off with the distance from them.

#ifndef SHOAL_ENVS_DM_CONTROL_REWARDS_H_
#define SHOAL_ENVS_DM_CONTROL_REWARDS_H_

#include <math.h>
#include <stddef.h>

// Returns how many margins `x` lies outside the bounds. Each curve below takes that.
static inline double beyond(double x, double low, double high, double margin) {
  return (x < low ? low - x : x > high ? x - high : 0) / margin;
}

static inline double below(double x, double low, double margin) {
  return beyond(x, low, INFINITY, margin);
}

// These three are 0.1 at one margin.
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

// Returns 1 for no control, and 0.8 for full control on every actuator.
static inline double small_control(const double* controls, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += fmax(0, 1 - controls[i] * controls[i]);
  return (4 + sum / (double)count) / 5;
}

#endif  // SHOAL_ENVS_DM_CONTROL_REWARDS_H_
