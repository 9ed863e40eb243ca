// Convex polygons and edges: making them, their mass, their bounds, and where a ray meets them.

#ifndef SHOAL_PHYSICS_PLANAR_SHAPES_H_
#define SHOAL_PHYSICS_PLANAR_SHAPES_H_

#include "physics/planar/geometry.h"

enum { PLANAR_MAX_VERTICES = 6 };

// A polygon whose vertices go anticlockwise, or an edge, which has two vertices and two sides.
// Face i goes from vertex i to the next.
typedef struct planar_shape {
  int count;
  planar_vec vertices[PLANAR_MAX_VERTICES];
  planar_vec normals[PLANAR_MAX_VERTICES];  // of the faces, outwards
  planar_vec centroid;                      // of a polygon
} planar_shape;

typedef struct planar_mass {
  float inverse_mass;     // 1/kg
  float inverse_inertia;  // 1/(kg m^2), about the center
  planar_vec center;      // in the shape's frame
} planar_mass;

// Returns a polygon. Its first vertex decides the order of sums. Box2D starts at the lowest of the
// rightmost.
planar_shape shoal_planar_polygon(const planar_vec* vertices, int count);

// Returns a rectangle around the origin.
planar_shape shoal_planar_rectangle(float half_width, float half_height);

planar_shape shoal_planar_edge(planar_vec from, planar_vec to);

// Returns the mass of a polygon, given its density in kg/m^2.
planar_mass shoal_planar_mass(const planar_shape* polygon, float density);

// Returns the box around a shape and its skin.
planar_box shoal_planar_bounds(const planar_shape* shape, planar_pose pose);

// Returns the fraction of `reach` at which a ray enters a shape, or `limit` if it does not by then.
float shoal_planar_meet_ray(const planar_shape* shape, planar_vec start, planar_vec reach,
                            float limit);

static inline bool is_edge(const planar_shape* shape) {
  return shape->count == 2;
}

static inline int next_vertex(const planar_shape* shape, int index) {
  return index + 1 < shape->count ? index + 1 : 0;
}

// Returns the index of the first of some vectors that goes furthest in a direction.
static inline int furthest(const planar_vec* vectors, int count, planar_vec direction) {
  int best = 0;
  float most = dot(vectors[0], direction);
  for (int i = 1; i < count; i++) {
    float value = dot(vectors[i], direction);
    if (value > most) {
      best = i;
      most = value;
    }
  }
  return best;
}

// Returns the vertex of a placed shape that goes furthest in a direction of the world.
static inline int support(const planar_shape* shape, planar_pose pose, planar_vec direction) {
  return furthest(shape->vertices, shape->count, unrotated(pose.rotation, direction));
}

#endif  // SHOAL_PHYSICS_PLANAR_SHAPES_H_
