// The arithmetic of the envs that move in a plane. None of it calls libm, so that every platform
// gives the same bits.

#ifndef SHOAL_ENVS_GYMNAX_PLANE_H_
#define SHOAL_ENVS_GYMNAX_PLANE_H_

#include "envs/gymnax/gymnax.h"
#include "shoal/lanes_math.h"

enum { X, Y };

static inline float squared_distance(const float* a, const float* b) {
  return (a[X] - b[X]) * (a[X] - b[X]) + (a[Y] - b[Y]) * (a[Y] - b[Y]);
}

// Writes the cosines and the sines of two angles. On a CPU, the two share one vector.
SHOAL_INLINE void resolve_angles(const float* angles, float* cosines, float* sines) {
  enum { AT_ONCE = SHOAL_LANES < 2 ? 1 : 2 };
  for (int first = 0; first < 2; first += AT_ONCE) {
    shoal_lanes lanes = shoal_splat(0);
    for (int i = 0; i < AT_ONCE; i++) SHOAL_LANE(lanes, i) = angles[first + i];
    shoal_sine_cosine both = shoal_sincos(lanes);
    for (int i = 0; i < AT_ONCE; i++) {
      cosines[first + i] = (float)SHOAL_LANE(both.cos, i);
      sines[first + i] = (float)SHOAL_LANE(both.sin, i);
    }
  }
}

// Returns exp(-x) for x >= 0, within float32's rounding. As in XLA, a subnormal result is 0.
static inline float decay(float x) {
  if (!(x < 87.3365F)) return x > 0 ? 0 : x;  // NaN passes through

  // exp(-x) = 2^-halvings * exp(rest), and a short Taylor series does for so small a rest
  const double ln2 = 0x1.62e42fefa39efp-1;
  int32_t halvings = (int32_t)(x * (1 / ln2) + 0.5);
  double rest = halvings * ln2 - x;
  double square = rest * rest;
  double low = (1 + rest) + square * (1.0 / 2 + rest * (1.0 / 6));
  double high = (1.0 / 24 + rest * (1.0 / 120)) + square * (1.0 / 720 + rest * (1.0 / 5040));
  uint64_t bits = (uint64_t)(1023 - halvings) << 52;
  double scale = 0;
  memcpy(&scale, &bits, sizeof scale);
  return (float)((low + square * square * high) * scale);
}

#endif  // SHOAL_ENVS_GYMNAX_PLANE_H_
