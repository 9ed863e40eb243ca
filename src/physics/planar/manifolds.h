// The narrow phase: where a body's polygon touches a piece of the terrain.
//
// Both shapes are convex, so the contact lies on one face, the reference face: that along whose
// normal they overlap least. The nearest face of the other shape is cut to the reference face's
// width. Those of its two ends that are within the skins are the points of contact.

#ifndef SHOAL_PHYSICS_PLANAR_MANIFOLDS_H_
#define SHOAL_PHYSICS_PLANAR_MANIFOLDS_H_

#include <stdint.h>

#include "physics/planar/shapes.h"

typedef struct planar_manifold {
  uint32_t count;             // of points: 0 if the shapes do not touch, 1 or 2
  uint32_t is_on_body;        // the reference face is the body's, and not the piece's
  planar_vec normal, anchor;  // of that face and a point on it, in the frame of its shape
  planar_vec points[2];       // in the frame of the other shape

  // Which vertex or face of each shape makes each point. A point keeps its impulses while this
  // stays.
  uint32_t features[2];
} planar_manifold;

// Finds the manifold of a placed polygon and a piece. Where two polygons' faces are about as good a
// reference, the first shape's wins, and `is_body_first` says which that is.
planar_manifold shoal_planar_collide(const planar_shape* polygon, planar_pose pose,
                                     const planar_shape* piece, bool is_body_first);

#endif  // SHOAL_PHYSICS_PLANAR_MANIFOLDS_H_
