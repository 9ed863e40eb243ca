// Where rays meet shapes.
//
// The eye sees only a shape's outside, as OpenGL draws no back faces, but both sides cast shadows.
// The discriminants come from the distance between the ray and the shape. The usual b * b - a * c
// would lose a string of a few millimetres in float32's rounding.
//
// Each function takes the shape's kind as a constant, so that a loop over tiles has no switch.

#ifndef SHOAL_RENDER_STAGES_RAYS_H_
#define SHOAL_RENDER_STAGES_RAYS_H_

#include "render/stages/context.h"

// Calls `function(kind, ...)`, with the kind as a constant.
#define BY_KIND(kind, function, ...)                                         \
  do {                                                                       \
    switch (kind) {                                                          \
      case RENDER_PLANE: function(RENDER_PLANE, __VA_ARGS__); break;         \
      case RENDER_SPHERE: function(RENDER_SPHERE, __VA_ARGS__); break;       \
      case RENDER_CAPSULE: function(RENDER_CAPSULE, __VA_ARGS__); break;     \
      case RENDER_ELLIPSOID: function(RENDER_ELLIPSOID, __VA_ARGS__); break; \
      case RENDER_CYLINDER: function(RENDER_CYLINDER, __VA_ARGS__); break;   \
      default: function(RENDER_BOX, __VA_ARGS__);                            \
    }                                                                        \
  } while (0)

typedef struct meeting {
  mask is_met;
  lanes distance;  // in lengths of the ray's direction; it may be negative
  vec normal;      // of a box or a cylinder, in its own frame
  lanes exit;      // the distance at which it leaves a shape that is not round
} meeting;

INLINE bool is_round(render_kind kind) {
  return kind == RENDER_SPHERE || kind == RENDER_CAPSULE;
}

INLINE bool has_faces(render_kind kind) {
  return kind == RENDER_BOX || kind == RENDER_CYLINDER;
}

//------------------------------------ in a shape's own frame -------------------------------------

// The distances between which a ray is inside something.
typedef struct interval {
  lanes in, out;
} interval;

INLINE interval cross_slab(lanes origin, lanes direction, float half_width) {
  lanes inverse = 1 / with_sign(greater(magnitude(direction), splat(1e-12F)), direction);
  lanes middle = -origin * inverse;
  lanes half = magnitude(inverse) * half_width;
  return (interval){middle - half, middle + half};
}

INLINE lanes against(lanes direction) {
  return with_sign(splat(1), -direction);
}

// Cuts a prism that a ray crosses to the slab along z.
INLINE meeting cap_prism(xyz size, vec origin, vec direction, interval sides, vec normal) {
  interval caps = cross_slab(origin.z, direction.z, size.z);
  mask is_cap = caps.in > sides.in;
  lanes distance = greater(caps.in, sides.in);
  lanes exit = lesser(caps.out, sides.out);
  normal =
      (vec){only(~is_cap, normal.x), only(~is_cap, normal.y), only(is_cap, against(direction.z))};
  return (meeting){distance <= exit, distance, normal, exit};
}

INLINE meeting meet_box(xyz size, vec origin, vec direction) {
  interval x = cross_slab(origin.x, direction.x, size.x);
  interval y = cross_slab(origin.y, direction.y, size.y);
  mask is_x = x.in > y.in;
  vec normal = {only(is_x, against(direction.x)), only(~is_x, against(direction.y))};
  return cap_prism(size, origin, direction, (interval){greater(x.in, y.in), lesser(x.out, y.out)},
                   normal);
}

INLINE meeting meet_cylinder(xyz size, vec origin, vec direction) {
  direction.x = with_sign(greater(magnitude(direction.x), splat(1e-9F)), direction.x);
  lanes square = direction.x * direction.x + direction.y * direction.y;
  lanes miss = origin.x * direction.y - origin.y * direction.x;
  lanes discriminant = size.x * size.x * square - miss * miss;
  lanes inverse = 1 / square;
  lanes middle = -(origin.x * direction.x + origin.y * direction.y) * inverse;
  lanes half = root(greater(discriminant, ZERO)) * inverse;
  vec normal = scaled(moved(origin, direction, middle - half), splat(1 / size.x));
  meeting met =
      cap_prism(size, origin, direction, (interval){middle - half, middle + half}, normal);
  met.is_met &= discriminant >= 0;
  return met;
}

INLINE meeting meet_ellipsoid(xyz size, vec origin, vec direction) {
  vec shrink = spread((xyz){1 / size.x, 1 / size.y, 1 / size.z});
  origin = times(origin, shrink);
  direction = times(direction, shrink);
  lanes inverse = 1 / dot(direction, direction);
  lanes middle = -dot(origin, direction) * inverse;
  vec nearest = moved(origin, direction, middle);
  lanes discriminant = 1 - dot(nearest, nearest);
  lanes half = root(greater(discriminant, ZERO) * inverse);
  return (meeting){discriminant >= 0, middle - half, .exit = middle + half};
}

INLINE meeting meet_plane(xyz size, vec origin, vec direction) {
  lanes distance = -origin.z / direction.z;
  vec point = moved(origin, direction, distance);
  return (meeting){(magnitude(point.x) <= size.x) & (magnitude(point.y) <= size.y), distance,
                   .exit = distance};
}

// Meets a shape that is not round, with a ray in the camera's frame.
INLINE meeting meet_in_own_frame(render_kind kind, const view_shape* shape, vec origin,
                                 vec direction) {
  origin = into_axes(minus(origin, spread(shape->center)), shape->axes);
  direction = into_axes(direction, shape->axes);
  switch (kind) {
    case RENDER_PLANE: return meet_plane(shape->size, origin, direction);
    case RENDER_ELLIPSOID: return meet_ellipsoid(shape->size, origin, direction);
    case RENDER_CYLINDER: return meet_cylinder(shape->size, origin, direction);
    default: return meet_box(shape->size, origin, direction);
  }
}

//--------------------------------------- rays from the eye ---------------------------------------

// Returns where along a capsule's axis the one sphere lies that a ray meets where it meets the
// capsule.
INLINE lanes place_in_capsule(const view_shape* shape, vec ray) {
  xyz axis = shape->axes[2];
  float center_along = xyz_dot(shape->center, axis);
  lanes ray_along = along(ray, axis);
  lanes across = greater(dot(ray, ray) - ray_along * ray_along, splat(1e-6F));
  lanes miss = along(ray, xyz_cross(shape->center, axis));
  lanes discriminant = shape->size.x * shape->size.x * across - miss * miss;
  lanes middle = along(ray, xyz_moved(shape->center, axis, -center_along));
  lanes depth = (middle - root(greater(discriminant, ZERO))) / across;
  return confine(depth * ray_along - center_along, -shape->size.z, shape->size.z);
}

// Meets a round shape's sphere at some place along its axis.
INLINE meeting meet_sphere(render_kind kind, const view_shape* shape, vec ray, lanes place) {
  vec center = spread(shape->center);
  if (kind == RENDER_CAPSULE) center = moved(center, spread(shape->axes[2]), place);
  lanes square = dot(ray, ray);

  // start where the ray has the centre's depth, which keeps every term small
  lanes x = center.x - ray.x * center.z;
  lanes y = center.y - ray.y * center.z;
  lanes ahead = x * ray.x + y * ray.y;
  lanes discriminant = ahead * ahead - square * (x * x + y * y - shape->size.x * shape->size.x);
  return (meeting){discriminant >= 0, center.z + (ahead - root(discriminant)) / square};
}

// Meets a shape with a ray from the eye whose z is 1, so that the distance is a depth.
INLINE meeting meet_from_eye(render_kind kind, const view_shape* shape, vec ray) {
  if (!is_round(kind)) return meet_in_own_frame(kind, shape, (vec){ZERO, ZERO, ZERO}, ray);
  return meet_sphere(kind, shape, ray, place_in_capsule(shape, ray));
}

//---------------------------------------- rays to a light ----------------------------------------

// Returns where a shape's surface blocks a ray, whose direction has a length of 1.
INLINE mask blocks(render_kind kind, const view_shape* shape, const shadow_ray* ray) {
  if (!is_round(kind)) {
    meeting met = meet_in_own_frame(kind, shape, ray->origin, ray->direction);
    lanes first = choose(met.distance > 0, met.distance, met.exit);
    return met.is_met & (first > 0) & (first < ray->reach);
  }

  // find the point of the shape's axis that is nearest to the ray
  vec center = minus(spread(shape->center), ray->origin);
  if (kind == RENDER_CAPSULE) {
    lanes ray_along = along(ray->direction, shape->axes[2]);
    lanes place = (dot(center, ray->direction) * ray_along - along(center, shape->axes[2])) /
                  greater(1 - ray_along * ray_along, splat(1e-6F));
    center = moved(center, spread(shape->axes[2]), confine(place, -shape->size.z, shape->size.z));
  }
  lanes distance = dot(center, ray->direction);
  vec miss = moved(center, ray->direction, -distance);

  // the ray crosses the surface if just one of its ends is inside, or if it passes right through
  lanes half_square = shape->size.x * shape->size.x - dot(miss, miss);
  lanes beyond = ray->reach - distance;
  mask starts_inside = distance * distance < half_square;
  mask ends_inside = beyond * beyond < half_square;
  return (starts_inside ^ ends_inside) |
         ((half_square > 0) & ~starts_inside & (distance > 0) & (beyond > 0));
}

#endif  // SHOAL_RENDER_STAGES_RAYS_H_
