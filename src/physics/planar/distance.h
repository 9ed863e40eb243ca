// The distance between two convex shapes, by the method of Gilbert, Johnson and Keerthi (GJK).
//
// The differences between a point of one shape and a point of the other form a convex set, whose
// point nearest the origin gives the distance. A simplex of up to three of the set's vertices moves
// towards the origin. It is kept between calls, as shapes that moved a little need few changes.

#ifndef SHOAL_PHYSICS_PLANAR_DISTANCE_H_
#define SHOAL_PHYSICS_PLANAR_DISTANCE_H_

#include "physics/planar/shapes.h"

// A vertex of the simplex: one vertex of each shape.
typedef struct planar_corner {
  int vertex[2];
  planar_vec point[2];  // in the world
  planar_vec gap;       // from the first to the second
  float weight;         // its share in the simplex's point nearest the origin
} planar_corner;

// Start with all zeros.
typedef struct planar_simplex {
  int count;
  planar_corner corners[3];
} planar_simplex;

// Returns the distance between two placed shapes without their skins, or 0 if they overlap. The
// simplex is left on their nearest features.
float shoal_planar_distance(const planar_shape* const shapes[2], const planar_pose poses[2],
                            planar_simplex* simplex);

#endif  // SHOAL_PHYSICS_PLANAR_DISTANCE_H_
