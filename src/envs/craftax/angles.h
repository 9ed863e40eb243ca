// The reference's `fractal_noise_angles`, as four array params. Each gives the gradients of one of
// a map's noises, in whole turns, in place of random ones.

#ifndef SHOAL_ENVS_CRAFTAX_ANGLES_H_
#define SHOAL_ENVS_CRAFTAX_ANGLES_H_

#include <math.h>

#include "shoal/env.h"

enum {
  CRAFTAX_WATER_NOISE,
  CRAFTAX_MOUNTAIN_NOISE,
  CRAFTAX_TUNNEL_NOISE,
  CRAFTAX_FOREST_NOISE,
  CRAFTAX_NUM_NOISES
};

// The list for a layout's `array_params_`, given the side of its maps.
// clang-format off
#define CRAFTAX_ANGLE_PARAMS(size)                                         \
  {{"water_angles", SHOAL_FLOAT64, {(size) / 16 + 1, (size) / 16 + 1}},    \
   {"mountain_angles", SHOAL_FLOAT64, {(size) / 16 + 1, (size) / 16 + 1}}, \
   {"path_angles", SHOAL_FLOAT64, {(size) / 8 + 1, (size) / 2 + 1}},       \
   {"tree_angles", SHOAL_FLOAT64, {(size) / 4 + 1, (size) / 4 + 1}},       \
   {NULL}}
// clang-format on

// Returns the angles that a row was given for one noise, or NULL.
static inline const double* craftax_given_angles(const shoal_data* data, size_t row, int noise) {
  if (!data->array_params_ || !data->array_params_[noise].values) return NULL;
  const double* own = data->array_params_[noise].values + row * data->array_params_[noise].stride;
  return isnan(*own) ? NULL : own;
}

#endif  // SHOAL_ENVS_CRAFTAX_ANGLES_H_
