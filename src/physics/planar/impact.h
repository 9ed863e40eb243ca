// The time of impact: when, within a step, a moving polygon first comes up against a piece.
//
// The search advances conservatively. The shapes' nearest features give an axis that separates
// them. No impact comes before the polygon has used up the distance along that axis, so time moves
// on to then, and the next axis is found.

#ifndef SHOAL_PHYSICS_PLANAR_IMPACT_H_
#define SHOAL_PHYSICS_PLANAR_IMPACT_H_

#include "physics/planar/shapes.h"

// Where a body's center of mass is, and its angle.
typedef struct planar_place {
  planar_vec center;
  float angle;
} planar_place;

// Returns the place at a fraction of the way from one to another.
static inline planar_place place_between(planar_place from, planar_place to, float fraction) {
  return (planar_place){plus(scaled(1 - fraction, from.center), scaled(fraction, to.center)),
                        (1 - fraction) * from.angle + fraction * to.angle};
}

// A polygon that moves and turns evenly.
typedef struct planar_sweep {
  const planar_shape* polygon;
  planar_vec local_center;
  planar_place from, to;
} planar_sweep;

// Returns whether there is an impact, and writes the fraction of the sweep that comes before it.
// Shapes that overlap from the start have none. `is_body_first` orders the two, which decides ties.
bool shoal_planar_find_impact(planar_sweep sweep, const planar_shape* piece, bool is_body_first,
                              float* fraction);

#endif  // SHOAL_PHYSICS_PLANAR_IMPACT_H_
