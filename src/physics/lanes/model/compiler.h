// What the parts of the model compiler share: its state, and poses in double precision.
//
// It works on the model at qpos0, in the world's frame, and then expresses each constant in the
// frame that it moves with.

#ifndef SHOAL_PHYSICS_LANES_MODEL_COMPILER_H_
#define SHOAL_PHYSICS_LANES_MODEL_COMPILER_H_

#include <math.h>

#include "physics/lanes/tables.h"

#define LANES_MINVAL 1e-15  // MuJoCo's mjMINVAL

enum { X, Y, Z };

typedef struct triple {
  double at[3];
} triple;

typedef struct pose {
  triple position;
  triple axes[3];
} pose;

typedef struct compiler {
  const lanes_source* source;
  const lanes_wishes* wishes;
  lanes_model* model;
  shoal_error* error;
  pose* body_poses;  // in the world
  pose* link_poses;
  int* geom_shapes;  // by geom: 1 + the index of its shape, or 0
} compiler;

//--------------------------------------------- poses ---------------------------------------------

static inline triple triple_at(const double* array, int index) {
  const double* values = array + 3 * (size_t)index;
  return (triple){{values[X], values[Y], values[Z]}};
}

// Returns a + scale * b.
static inline triple triple_sum(triple a, double scale, triple b) {
  for (int i = 0; i < 3; i++) a.at[i] += scale * b.at[i];
  return a;
}

static inline double triple_dot(triple a, triple b) {
  return a.at[X] * b.at[X] + a.at[Y] * b.at[Y] + a.at[Z] * b.at[Z];
}

static inline pose world_pose(void) {
  return (pose){.axes = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
}

// Returns the pose in one row of an array of positions and of an array of unit quaternions.
static inline pose pose_at(const double* positions, const double* quats, int index) {
  const double* quat = quats + 4 * (size_t)index;
  double w = quat[0], x = quat[1], y = quat[2], z = quat[3];
  return (pose){triple_at(positions, index),
                {{{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)}},
                 {{2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)}},
                 {{2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}}}};
}

// Take a direction from a frame's axes to its parent's, and back.
static inline triple direction_from(const pose* frame, triple own) {
  triple result = {{0}};
  for (int i = 0; i < 3; i++) result = triple_sum(result, own.at[i], frame->axes[i]);
  return result;
}

static inline triple direction_in(const pose* frame, triple outer) {
  return (triple){{triple_dot(frame->axes[X], outer), triple_dot(frame->axes[Y], outer),
                   triple_dot(frame->axes[Z], outer)}};
}

// Likewise for a pose.
static inline pose pose_from(const pose* frame, pose own) {
  own.position = triple_sum(frame->position, 1, direction_from(frame, own.position));
  for (int i = 0; i < 3; i++) own.axes[i] = direction_from(frame, own.axes[i]);
  return own;
}

static inline pose pose_in(const pose* frame, pose outer) {
  outer.position = direction_in(frame, triple_sum(outer.position, -1, frame->position));
  for (int i = 0; i < 3; i++) outer.axes[i] = direction_in(frame, outer.axes[i]);
  return outer;
}

// Returns a pose in a body's frame, as MuJoCo uses it. If its compiler found that pose within 1e-6
// of the body's own frame or of its inertial one, it takes that frame or its axes instead.
static inline pose snapped(pose own, int sameframe, pose inertial) {
  if (!sameframe) return own;
  bool is_inertial = sameframe == LANES_SAME_INERTIA || sameframe == LANES_SAME_INERTIA_AXES;
  pose result = is_inertial ? inertial : world_pose();
  if (sameframe >= LANES_SAME_BODY_AXES) result.position = own.position;
  return result;
}

static inline pose inertial_pose(const lanes_source* m, int body) {
  return snapped(pose_at(m->body_ipos, m->body_iquat, body), m->body_sameframe[body], world_pose());
}

static inline pose own_geom_pose(const lanes_source* m, int geom) {
  return snapped(pose_at(m->geom_pos, m->geom_quat, geom), m->geom_sameframe[geom],
                 inertial_pose(m, m->geom_bodyid[geom]));
}

// Return the poses of a geom and of a site in the world.
static inline pose geom_pose(const compiler* self, int geom) {
  const lanes_source* m = self->source;
  return pose_from(&self->body_poses[m->geom_bodyid[geom]], own_geom_pose(m, geom));
}

static inline pose site_pose(const compiler* self, int site) {
  const lanes_source* m = self->source;
  int body = m->site_bodyid[site];
  pose own = pose_at(m->site_pos, m->site_quat, site);
  return pose_from(&self->body_poses[body],
                   snapped(own, m->site_sameframe[site], inertial_pose(m, body)));
}

// Returns the nearest body, from this one up, that has joints or is the world.
static inline int welded_to(const lanes_source* m, int body) {
  while (body && !m->body_jntnum[body]) body = m->body_parentid[body];
  return body;
}

// Returns whether a length or a cosine is zero but for the rounding of a model's frames.
static inline bool is_negligible(double x) {
  return fabs(x) < 1e-13;
}

//------------------------------------------- constants -------------------------------------------

static inline lanes_number number(double value) {
  return (lanes_number){value, (float)value};
}

static inline lanes_vector vector_constant(triple value) {
  return (lanes_vector){{number(value.at[X]), number(value.at[Y]), number(value.at[Z])}};
}

static inline lanes_pose pose_constant(pose value) {
  lanes_pose result = {vector_constant(value.position)};
  for (int i = 0; i < 3; i++) result.axes[i] = vector_constant(value.axes[i]);
  return result;
}

// Returns one row of an array of ranges, or the range of all numbers.
static inline lanes_range range_at(bool is_limited, const double* ranges, int index) {
  if (!is_limited) return (lanes_range){number(-INFINITY), number(INFINITY)};
  return (lanes_range){number(ranges[2 * (size_t)index]), number(ranges[2 * (size_t)index + 1])};
}

//--------------------------------------------- parts ---------------------------------------------

// Fails with a phrase such as: a ball joint (joint 'hip').
shoal_status shoal_lanes_refuse(const compiler* self, const char* feature, int type, int id);

// The soft constraint of one object of the type LANES_OBJ_...
typedef struct softness_source {
  int type, id;
  const double* solref;
  const double* solimp;
  double margin, inverse_weight;
} softness_source;

shoal_status shoal_lanes_compile_softness(const compiler* self, softness_source given,
                                          lanes_softness* softness);

// trees.c: `links` fills what is the same in both spaces, and `frames` the rest.
shoal_status shoal_lanes_compile_links(compiler* self);
bool shoal_lanes_joints_are_planar(const compiler* self);
void shoal_lanes_compile_frames(compiler* self);

// forces.c
shoal_status shoal_lanes_compile_forces(compiler* self);

// contacts.c: `count` is before the tables are allocated, and `shapes` after the frames are known.
shoal_status shoal_lanes_count_contacts(const compiler* self, int* floor_points, int* pairs);
shoal_status shoal_lanes_compile_contacts(compiler* self);
bool shoal_lanes_contacts_are_planar(const compiler* self);
void shoal_lanes_compile_shapes(compiler* self);

#endif  // SHOAL_PHYSICS_LANES_MODEL_COMPILER_H_
