// Points, poses and boxes in the plane, and the tolerances of the planar physics.
//
// Everything is float32, and each expression groups its terms as Box2D 2.3 does. An episode of
// Gymnasium's is chaotic, so one rounding that differs soon gives another episode.

#ifndef SHOAL_PHYSICS_PLANAR_GEOMETRY_H_
#define SHOAL_PHYSICS_PLANAR_GEOMETRY_H_

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "base/system_math.h"

#define PLANAR_PI 3.14159265359F
#define PLANAR_SLOP 0.005F             // m: the error that contacts and joints may keep
#define PLANAR_SKIN (2 * PLANAR_SLOP)  // m: a margin around every shape, which contacts keep clear
#define PLANAR_PADDING 0.1F            // m: what the broad phase adds around a shape's bounds

typedef struct planar_vec {
  float x, y;
} planar_vec;

typedef struct planar_rotation {
  float sin, cos;
} planar_rotation;

// The frame of a body: a point of the body is rotated, and then moved by `origin`.
typedef struct planar_pose {
  planar_vec origin;
  planar_rotation rotation;
} planar_pose;

// An axis-aligned box.
typedef struct planar_box {
  planar_vec low, high;
} planar_box;

static const planar_pose planar_identity = {{0, 0}, {0, 1}};

// These two return `b` if either is NaN.
static inline float lesser_of(float a, float b) {
  return a < b ? a : b;
}

static inline float greater_of(float a, float b) {
  return a > b ? a : b;
}

static inline float clamped(float x, float low, float high) {
  return greater_of(low, lesser_of(x, high));
}

//-------------------------------------------- vectors ---------------------------------------------

// Rounds a point that a task has computed in float64.
static inline planar_vec vec_of(double x, double y) {
  return (planar_vec){(float)x, (float)y};
}

static inline planar_vec plus(planar_vec a, planar_vec b) {
  return (planar_vec){a.x + b.x, a.y + b.y};
}

static inline planar_vec minus(planar_vec a, planar_vec b) {
  return (planar_vec){a.x - b.x, a.y - b.y};
}

static inline planar_vec scaled(float factor, planar_vec a) {
  return (planar_vec){factor * a.x, factor * a.y};
}

static inline planar_vec negated(planar_vec a) {
  return (planar_vec){-a.x, -a.y};
}

// Returns a vector turned clockwise by a right angle: outwards, for an anticlockwise outline.
static inline planar_vec right_of(planar_vec a) {
  return (planar_vec){a.y, -a.x};
}

static inline planar_vec midpoint(planar_vec a, planar_vec b) {
  return scaled(0.5F, plus(a, b));
}

static inline float dot(planar_vec a, planar_vec b) {
  return a.x * b.x + a.y * b.y;
}

static inline float cross(planar_vec a, planar_vec b) {
  return a.x * b.y - a.y * b.x;
}

static inline float length_of(planar_vec a) {
  return sqrtf(dot(a, a));
}

// Returns a vector scaled to length 1, or as it is if it is too short to have a direction.
static inline planar_vec unit(planar_vec a) {
  float length = length_of(a);
  return length < FLT_EPSILON ? a : scaled(1 / length, a);
}

//--------------------------------------------- poses ----------------------------------------------

// Returns a rotation. Its sine is the C library's, as Box2D's is: glibc's is not correctly rounded,
// so no other gives the same bits.
static inline planar_rotation rotation_by(float angle) {
  planar_rotation rotation;
  shoal_system_sincosf(angle, &rotation.sin, &rotation.cos);
  return rotation;
}

static inline planar_vec rotated(planar_rotation by, planar_vec a) {
  return (planar_vec){by.cos * a.x - by.sin * a.y, by.sin * a.x + by.cos * a.y};
}

static inline planar_vec unrotated(planar_rotation by, planar_vec a) {
  return (planar_vec){by.cos * a.x + by.sin * a.y, by.cos * a.y - by.sin * a.x};
}

static inline planar_vec to_world(planar_pose pose, planar_vec local) {
  return plus(rotated(pose.rotation, local), pose.origin);
}

static inline planar_vec to_local(planar_pose pose, planar_vec point) {
  return unrotated(pose.rotation, minus(point, pose.origin));
}

// Returns the pose that puts a body's own `local_center` at `center`.
static inline planar_pose pose_about(planar_vec center, planar_rotation rotation,
                                     planar_vec local_center) {
  return (planar_pose){minus(center, rotated(rotation, local_center)), rotation};
}

//--------------------------------------------- boxes ----------------------------------------------

static inline planar_box box_around(planar_box a, planar_box b) {
  return (planar_box){{lesser_of(a.low.x, b.low.x), lesser_of(a.low.y, b.low.y)},
                      {greater_of(a.high.x, b.high.x), greater_of(a.high.y, b.high.y)}};
}

static inline planar_box box_with(planar_box box, planar_vec point) {
  return box_around(box, (planar_box){point, point});
}

static inline planar_box widened(planar_box box, float margin) {
  planar_vec both = {margin, margin};
  return (planar_box){minus(box.low, both), plus(box.high, both)};
}

static inline bool overlap(planar_box a, planar_box b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y;
}

static inline bool encloses(planar_box outer, planar_box inner) {
  return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && inner.high.x <= outer.high.x &&
         inner.high.y <= outer.high.y;
}

#endif  // SHOAL_PHYSICS_PLANAR_GEOMETRY_H_
