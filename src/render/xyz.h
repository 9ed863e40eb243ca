// One point, direction or colour in float32. stages/vectors.h has the same for a vector of pixels.

#ifndef SHOAL_RENDER_XYZ_H_
#define SHOAL_RENDER_XYZ_H_

#include <math.h>

typedef struct xyz {
  float x, y, z;
} xyz;

static inline xyz xyz_scaled(xyz a, float factor) {
  return (xyz){a.x * factor, a.y * factor, a.z * factor};
}

// Returns a + factor * b.
static inline xyz xyz_moved(xyz a, xyz b, float factor) {
  return (xyz){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline xyz xyz_minus(xyz a, xyz b) {
  return (xyz){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline xyz xyz_times(xyz a, xyz b) {
  return (xyz){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline float xyz_dot(xyz a, xyz b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline xyz xyz_cross(xyz a, xyz b) {
  return (xyz){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float xyz_length(xyz a) {
  return sqrtf(xyz_dot(a, a));
}

// These two return `b` if either is NaN.
static inline float least(float a, float b) {
  return a < b ? a : b;
}

static inline float most(float a, float b) {
  return a > b ? a : b;
}

#endif  // SHOAL_RENDER_XYZ_H_
