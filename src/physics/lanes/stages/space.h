// Vectors and spatial vectors, in 3D or in the xz plane, as the build's LANES_PLANAR says.
//
// A spatial vector has an angular part and then a linear one. A motion's linear part is the
// velocity of the point at the origin, and a wrench's angular part is its moment about the origin.
// All have the world's axes, and each tree has an origin of its own that travels with it. So no
// pass needs a transform between links, and float32 stays precise far from the world's origin.
//
// In the plane, a vector has x and z, and an angular one has only y. The code below the two sets of
// basic operations is the same for both.

#ifndef SHOAL_PHYSICS_LANES_STAGES_SPACE_H_
#define SHOAL_PHYSICS_LANES_STAGES_SPACE_H_

#include "physics/lanes/stages/real.h"

enum {
  DIMS = LANES_PLANAR ? 2 : 3,
  TURNS = LANES_PLANAR ? 1 : 3,
  SPATIAL = TURNS + DIMS,
  UP = DIMS - 1,
};

// Returns which of x, y and z a vector's entry is.
INLINE int world_axis(int entry) {
  return LANES_PLANAR ? 2 * entry : entry;
}

// A symmetric matrix is stored as its lower triangle, row by row.
#define TRIANGLE(size) ((size) * ((size) + 1) / 2)
INLINE int lower(int row, int column) {
  return row >= column ? TRIANGLE(row) + column : TRIANGLE(column) + row;
}

typedef struct vec {
  lanes at[DIMS];
} vec;

typedef struct spatial {
  lanes at[SPATIAL];
} spatial;

// A moment of inertia.
typedef struct rotary {
  lanes at[TRIANGLE(TURNS)];
} rotary;

//-------------------------------------------- vectors --------------------------------------------

INLINE vec constant_vec(const lanes_vector* value) {
  vec result;
  EACH(i, DIMS) result.at[i] = splat(constant(value->at[world_axis(i)]));
  return result;
}

INLINE vec plus(vec a, vec b) {
  EACH(i, DIMS) a.at[i] += b.at[i];
  return a;
}

INLINE vec minus(vec a, vec b) {
  EACH(i, DIMS) a.at[i] -= b.at[i];
  return a;
}

INLINE vec times(vec a, lanes scale) {
  EACH(i, DIMS) a.at[i] *= scale;
  return a;
}

INLINE vec choose_vec(mask m, vec yes, vec no) {
  EACH(i, DIMS) no.at[i] = choose(m, yes.at[i], no.at[i]);
  return no;
}

INLINE lanes dot(vec a, vec b) {
  lanes sum = a.at[0] * b.at[0];
  EACH(i, DIMS - 1) sum += a.at[i + 1] * b.at[i + 1];
  return sum;
}

#if LANES_PLANAR

//------------------------------------------ in the plane -----------------------------------------

typedef struct angular {
  lanes at[1];
} angular;

typedef angle rotation;  // about y

INLINE rotation no_rotation(void) {
  return (rotation){ZERO, splat(1)};
}

INLINE vec rotate(const rotation* by, vec own) {
  return (vec){
      {by->cos * own.at[0] + by->sin * own.at[1], by->cos * own.at[1] - by->sin * own.at[0]}};
}

// Returns point x force.
INLINE angular moment(vec point, vec force) {
  return (angular){{point.at[1] * force.at[0] - point.at[0] * force.at[1]}};
}

// Returns spin x point.
INLINE vec swept(angular spin, vec point) {
  return (vec){{spin.at[0] * point.at[1], -(spin.at[0] * point.at[0])}};
}

#else

//--------------------------------------------- in 3D ---------------------------------------------

typedef vec angular;

typedef struct rotation {
  vec axes[3];
} rotation;

INLINE rotation no_rotation(void) {
  rotation result;
  EACH(i, 3)
    EACH(k, 3) result.axes[i].at[k] = splat((real)(i == k));
  return result;
}

INLINE vec rotate(const rotation* by, vec own) {
  vec sum = plus(times(by->axes[0], own.at[0]), times(by->axes[1], own.at[1]));
  return plus(sum, times(by->axes[2], own.at[2]));
}

INLINE vec unrotate(const rotation* by, vec outer) {
  return (vec){{dot(by->axes[0], outer), dot(by->axes[1], outer), dot(by->axes[2], outer)}};
}

// Returns the rotation of a constant frame that is given in another.
INLINE rotation compose(const rotation* outer, const lanes_pose* own) {
  rotation result;
  EACH(i, 3) result.axes[i] = rotate(outer, constant_vec(&own->axes[i]));
  return result;
}

INLINE vec cross(vec a, vec b) {
  vec result;
  EACH(i, 3) {
    result.at[i] = a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
  }
  return result;
}

INLINE angular moment(vec point, vec force) {
  return cross(point, force);
}

INLINE vec swept(angular spin, vec point) {
  return cross(spin, point);
}

INLINE angular rotary_times(const rotary* inertia, angular spin) {
  angular result;
  EACH(i, 3) {
    vec row = {{inertia->at[lower(i, 0)], inertia->at[lower(i, 1)], inertia->at[lower(i, 2)]}};
    result.at[i] = dot(row, spin);
  }
  return result;
}

// Returns the moment of inertia that has these principal axes and values.
INLINE rotary principal_rotary(const rotation* axes, vec values) {
  rotary result;
  EACH(i, 3) {
    vec row;
    EACH(k, 3) row.at[k] = axes->axes[k].at[i] * values.at[k];
    vec column = rotate(axes, row);
    EACH(k, i + 1) result.at[lower(i, k)] = column.at[k];
  }
  return result;
}

// A quaternion, with its real part first.
typedef struct quat {
  lanes w;
  vec xyz;
} quat;

INLINE quat quat_times(quat a, quat b) {
  return (quat){a.w * b.w - dot(a.xyz, b.xyz),
                plus(plus(times(b.xyz, a.w), times(a.xyz, b.w)), cross(a.xyz, b.xyz))};
}

// As in MuJoCo, a quaternion of no length counts as no rotation.
INLINE quat normalised(quat q) {
  lanes length = root(q.w * q.w + dot(q.xyz, q.xyz));
  mask is_null = length < MINVAL;
  lanes scale = only(~is_null, 1 / length);
  return (quat){choose(is_null, splat(1), q.w * scale), times(q.xyz, scale)};
}

// The quaternion may have any length.
INLINE rotation rotation_of(quat q) {
  lanes square = q.w * q.w + dot(q.xyz, q.xyz);
  vec twice = times(q.xyz, only(square >= MINVAL * MINVAL, 2 / square));
  rotation result;
  EACH(i, 3) {
    int next = (i + 1) % 3;
    int last = (i + 2) % 3;
    vec* axis = &result.axes[i];
    axis->at[i] = 1 - (twice.at[next] * q.xyz.at[next] + twice.at[last] * q.xyz.at[last]);
    axis->at[next] = twice.at[i] * q.xyz.at[next] + twice.at[last] * q.w;
    axis->at[last] = twice.at[i] * q.xyz.at[last] - twice.at[next] * q.w;
  }
  return result;
}

#endif  // LANES_PLANAR

//---------------------------------------- spatial vectors ----------------------------------------

typedef struct frame {
  rotation turn;
  vec position;
} frame;

// Returns the place of a constant point that is given in a frame.
INLINE vec point_in(const frame* outer, const lanes_vector* own) {
  return plus(outer->position, rotate(&outer->turn, constant_vec(own)));
}

INLINE spatial join(angular first, vec second) {
  spatial result;
  EACH(i, TURNS) result.at[i] = first.at[i];
  EACH(i, DIMS) result.at[TURNS + i] = second.at[i];
  return result;
}

INLINE angular angular_part(spatial whole) {
  angular result;
  EACH(i, TURNS) result.at[i] = whole.at[i];
  return result;
}

INLINE vec linear_part(spatial whole) {
  vec result;
  EACH(i, DIMS) result.at[i] = whole.at[TURNS + i];
  return result;
}

INLINE spatial spatial_plus(spatial a, spatial b) {
  EACH(i, SPATIAL) a.at[i] += b.at[i];
  return a;
}

INLINE spatial spatial_times(spatial a, lanes scale) {
  EACH(i, SPATIAL) a.at[i] *= scale;
  return a;
}

// Sums in two halves, which shortens the chain of dependent additions.
INLINE lanes spatial_dot(spatial a, spatial b) {
  lanes turning = a.at[0] * b.at[0];
  EACH(i, TURNS - 1) turning += a.at[i + 1] * b.at[i + 1];
  return turning + dot(linear_part(a), linear_part(b));
}

// Returns the velocity or acceleration that a motion gives a point.
INLINE vec motion_at(spatial motion, vec point) {
  return plus(linear_part(motion), swept(angular_part(motion), point));
}

INLINE spatial wrench_at(vec point, vec force) {
  return join(moment(point, force), force);
}

// Returns a moment of inertia about the origin, given that about the centre of mass.
INLINE rotary shifted(rotary inertia, vec centre, vec mass_moment) {
#if LANES_PLANAR
  inertia.at[0] += dot(centre, mass_moment);
#else
  EACH(i, 3) {
    int next = (i + 1) % 3;
    int last = (i + 2) % 3;
    inertia.at[lower(i, i)] +=
        centre.at[next] * mass_moment.at[next] + centre.at[last] * mass_moment.at[last];
    inertia.at[lower(i, next)] -= centre.at[i] * mass_moment.at[next];
  }
#endif
  return inertia;
}

#endif  // SHOAL_PHYSICS_LANES_STAGES_SPACE_H_
