// Mathematical functions that each system's C library spells in its own way.

#ifndef SHOAL_BASE_SYSTEM_MATH_H_
#define SHOAL_BASE_SYSTEM_MATH_H_

#include <math.h>

// Sets the values of the C library's sinf and cosf, in one call.
static inline void shoal_system_sincosf(float angle, float* sine, float* cosine) {
#ifdef __APPLE__
  __sincosf(angle, sine, cosine);
#else
  sincosf(angle, sine, cosine);
#endif
}

#endif  // SHOAL_BASE_SYSTEM_MATH_H_
