// The cycle of day and night, which both games share.

#ifndef SHOAL_ENVS_CRAFTAX_DAYLIGHT_H_
#define SHOAL_ENVS_CRAFTAX_DAYLIGHT_H_

#include "shoal/lanes_math.h"

// Returns the light level, from 0 at midnight to 1 at noon. An episode starts in the morning.
static inline float craftax_light_level(int32_t timestep, float day_length) {
  float days = (float)timestep / day_length;
  float progress = days - floorf(days) + 0.3F;
  float angle = (float)SHOAL_PI * progress;
  float darkness = fabsf((float)SHOAL_LANE(shoal_cos(shoal_splat(angle)), 0));
  return 1 - darkness * darkness * darkness;
}

#endif  // SHOAL_ENVS_CRAFTAX_DAYLIGHT_H_
