// Vectors and bodies' velocities with one world in each lane, for the velocity constraints.
//
// The including file first chooses the lanes, as base/simd.h describes.

#ifndef SHOAL_PHYSICS_PLANAR_LANE_VECTORS_H_
#define SHOAL_PHYSICS_PLANAR_LANE_VECTORS_H_

#define LANES_BITS 32
#include "base/simd.h"
#include "physics/planar/world.h"

typedef struct vectors {
  lanes x, y;
} vectors;

typedef struct motion {
  vectors velocity;
  lanes spin;
} motion;

INLINE void put_vector(vectors* all, int lane, planar_vec one) {
  LANE(all->x, lane) = one.x;
  LANE(all->y, lane) = one.y;
}

INLINE planar_vec get_vector(const vectors* all, int lane) {
  return (planar_vec){LANE(all->x, lane), LANE(all->y, lane)};
}

INLINE vectors sum_of(vectors a, vectors b) {
  return (vectors){a.x + b.x, a.y + b.y};
}

INLINE vectors times(lanes factor, vectors a) {
  return (vectors){factor * a.x, factor * a.y};
}

INLINE lanes dots(vectors a, vectors b) {
  return a.x * b.x + a.y * b.y;
}

INLINE lanes crosses(vectors a, vectors b) {
  return a.x * b.y - a.y * b.x;
}

// Returns 1 / x, or 0 for 0.
INLINE lanes inverse_of(lanes x) {
  return choose(x != 0, 1 / x, x);
}

// Returns `x` within [-bound, bound].
INLINE lanes bounded(lanes x, lanes bound) {
  return greater(-bound, lesser(x, bound));
}

// Returns the velocity of the point that an arm reaches from the center of mass.
INLINE vectors velocity_at(motion body, vectors arm) {
  return (vectors){body.velocity.x - body.spin * arm.y, body.velocity.y + body.spin * arm.x};
}

// Returns a body's motion after a linear and an angular impulse.
INLINE motion pushed(motion body, const planar_mass* mass, vectors impulse, lanes moment) {
  return (motion){sum_of(body.velocity, times(splat(mass->inverse_mass), impulse)),
                  body.spin + mass->inverse_inertia * moment};
}

INLINE motion choose_motion(mask where, motion yes, motion no) {
  return (motion){
      {choose(where, yes.velocity.x, no.velocity.x), choose(where, yes.velocity.y, no.velocity.y)},
      choose(where, yes.spin, no.spin)};
}

#endif  // SHOAL_PHYSICS_PLANAR_LANE_VECTORS_H_
