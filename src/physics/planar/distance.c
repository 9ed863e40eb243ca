#include "physics/planar/distance.h"

enum { MAX_ROUNDS = 20 };

static planar_corner corner_of(const planar_shape* const shapes[2], const planar_pose poses[2],
                               int first, int second) {
  planar_vec a = to_world(poses[0], shapes[0]->vertices[first]);
  planar_vec b = to_world(poses[1], shapes[1]->vertices[second]);
  return (planar_corner){{first, second}, {a, b}, minus(b, a), 1};
}

// Returns the length of a simplex of two corners, or twice the signed area of one of three.
static float size_of(const planar_simplex* simplex) {
  planar_vec side = minus(simplex->corners[1].gap, simplex->corners[0].gap);
  if (simplex->count == 2) return length_of(side);
  return cross(side, minus(simplex->corners[2].gap, simplex->corners[0].gap));
}

// Moves the simplex to the shapes' new poses. It starts afresh if that changes it much.
static void carry_over(const planar_shape* const shapes[2], const planar_pose poses[2],
                       planar_simplex* simplex) {
  float old_size = simplex->count > 1 ? size_of(simplex) : 0;
  for (int i = 0; i < simplex->count; i++) {
    const int* vertex = simplex->corners[i].vertex;
    simplex->corners[i] = corner_of(shapes, poses, vertex[0], vertex[1]);
  }
  if (simplex->count > 1) {
    float size = size_of(simplex);
    if (size < 0.5F * old_size || size > 2 * old_size || size < FLT_EPSILON) simplex->count = 0;
  }
  if (simplex->count == 0) *simplex = (planar_simplex){1, {corner_of(shapes, poses, 0, 0)}};
}

//------------------------------ the part that is nearest the origin -------------------------------

// The weights of a side's two ends in the origin's projection on its line, not yet divided by their
// sum. One that is not positive means that the projection lies beyond the other end.
typedef struct weights {
  float from, to;
} weights;

static weights project(const planar_simplex* simplex, int from, int to) {
  planar_vec a = simplex->corners[from].gap;
  planar_vec b = simplex->corners[to].gap;
  return (weights){dot(b, minus(b, a)), -dot(a, minus(b, a))};
}

static bool is_between(weights side) {
  return side.from > 0 && side.to > 0;
}

static void keep_corner(planar_simplex* simplex, int index) {
  simplex->corners[0] = simplex->corners[index];
  simplex->corners[0].weight = 1;
  simplex->count = 1;
}

static void keep_side(planar_simplex* simplex, int from, int to, weights side) {
  planar_corner ends[] = {simplex->corners[from], simplex->corners[to]};
  float inverse = 1 / (side.from + side.to);
  ends[0].weight = side.from * inverse;
  ends[1].weight = side.to * inverse;
  *simplex = (planar_simplex){2, {ends[0], ends[1]}};
}

static void reduce_segment(planar_simplex* simplex) {
  weights side = project(simplex, 0, 1);
  if (side.to <= 0) {
    keep_corner(simplex, 0);
  } else if (side.from <= 0) {
    keep_corner(simplex, 1);
  } else {
    keep_side(simplex, 0, 1, side);
  }
}

// Returns whether the origin is outside a triangle's side, or on it.
static bool is_outside(const planar_simplex* simplex, int from, int to) {
  return size_of(simplex) * cross(simplex->corners[from].gap, simplex->corners[to].gap) <= 0;
}

// A triangle stays whole only if the origin is inside it.
static void reduce_triangle(planar_simplex* simplex) {
  weights ab = project(simplex, 0, 1);
  weights ac = project(simplex, 0, 2);
  weights bc = project(simplex, 1, 2);
  if (ab.to <= 0 && ac.to <= 0) {
    keep_corner(simplex, 0);
  } else if (is_between(ab) && is_outside(simplex, 0, 1)) {
    keep_side(simplex, 0, 1, ab);
  } else if (is_between(ac) && is_outside(simplex, 2, 0)) {
    keep_side(simplex, 0, 2, ac);
  } else if (ab.from <= 0 && bc.to <= 0) {
    keep_corner(simplex, 1);
  } else if (ac.from <= 0 && bc.from <= 0) {
    keep_corner(simplex, 2);
  } else if (is_between(bc) && is_outside(simplex, 1, 2)) {
    keep_side(simplex, 2, 1, (weights){bc.to, bc.from});
  }
}

//------------------------------------------- the search -------------------------------------------

static planar_vec towards_origin(const planar_simplex* simplex) {
  planar_vec back = negated(simplex->corners[0].gap);
  if (simplex->count == 1) return back;
  planar_vec side = minus(simplex->corners[1].gap, simplex->corners[0].gap);
  return cross(side, back) > 0 ? negated(right_of(side)) : right_of(side);
}

static bool has_corner(const planar_simplex* simplex, int first, int second) {
  for (int i = 0; i < simplex->count; i++) {
    const int* vertex = simplex->corners[i].vertex;
    if (vertex[0] == first && vertex[1] == second) return true;
  }
  return false;
}

// Returns the point of one of the two shapes that is nearest the other.
static planar_vec witness(const planar_simplex* simplex, int shape) {
  const planar_corner* corners = simplex->corners;
  if (simplex->count == 1) return corners[0].point[shape];
  return plus(scaled(corners[0].weight, corners[0].point[shape]),
              scaled(corners[1].weight, corners[1].point[shape]));
}

float shoal_planar_distance(const planar_shape* const shapes[2], const planar_pose poses[2],
                            planar_simplex* simplex) {
  carry_over(shapes, poses, simplex);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    planar_simplex before = *simplex;
    if (simplex->count == 3) {
      reduce_triangle(simplex);
    } else if (simplex->count == 2) {
      reduce_segment(simplex);
    }
    if (simplex->count == 3) break;

    // add the corner that goes furthest towards the origin, unless it has been tried
    planar_vec direction = towards_origin(simplex);
    if (dot(direction, direction) < FLT_EPSILON * FLT_EPSILON) break;
    int first = support(shapes[0], poses[0], negated(direction));
    int second = support(shapes[1], poses[1], direction);
    if (has_corner(&before, first, second)) break;
    simplex->corners[simplex->count++] = corner_of(shapes, poses, first, second);
  }
  return simplex->count == 3 ? 0 : length_of(minus(witness(simplex, 0), witness(simplex, 1)));
}
