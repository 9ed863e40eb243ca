// The shared code of the DeepMind Control Suite's tasks, which follow dm_control.suite.
//
// Each domain has a file, with an array of suite_task (tasks.h) and the `start` and `report`
// functions that physics/sim/sim.h describes. `start` is the reference's initialize_episode,
// and `report` its get_observation and get_reward. The helpers here take the place of its
// physics.named lookups and its randomizers, and rewards.h has its tolerance function.
//
// Random draws come from NumPy's RandomState, in the reference's order. C does not order the
// operands of an expression, so never put two draws in one.

#ifndef SHOAL_ENVS_DM_CONTROL_SUITE_H_
#define SHOAL_ENVS_DM_CONTROL_SUITE_H_

#include "envs/dm_control/rewards.h"
#include "envs/dm_control/tasks.h"
#include "physics/sim/numpy.h"

// Returns the suite_task that contains the simulation's sim_task.
static inline const suite_task* task_of(const sim* s) {
  return (const suite_task*)((const char*)s->task - offsetof(suite_task, base));
}

//-------------------------------------------- names ----------------------------------------------

// Indices into a 3D vector, and into a row-major 3x3 rotation matrix.
enum { X, Y, Z };
enum { XX, XY, XZ, YX, YY, YZ, ZX, ZY, ZZ };

// Lookups by name: an object's id, or its entries in the MuJoCo array that the function is named
// after. An unknown name fails the env.
static inline size_t joint(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_JOINT, name);
}

static inline size_t geom(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_GEOM, name);
}

static inline size_t site(const sim* s, const char* name) {
  return id_of(s, s->mj->OBJ_SITE, name);
}

static inline double* qpos(const sim* s, const char* name) {
  return s->a.qpos + s->a.jnt_qposadr[joint(s, name)];
}

static inline double* qvel(const sim* s, const char* name) {
  return s->a.qvel + s->a.jnt_dofadr[joint(s, name)];
}

static inline const double* xmat(const sim* s, const char* name) {
  return derived(s, xmat) + 9 * body(s, name);
}

static inline const double* geom_xpos(const sim* s, const char* name) {
  return derived(s, geom_xpos) + 3 * geom(s, name);
}

static inline const double* site_xpos(const sim* s, const char* name) {
  return derived(s, site_xpos) + 3 * site(s, name);
}

static inline double* geom_size(const sim* s, const char* name) {
  return s->a.geom_size + 3 * geom(s, name);
}

static inline double* site_size(const sim* s, const char* name) {
  return s->a.site_size + 3 * site(s, name);
}

static inline const double* sensor(const sim* s, const char* name) {
  return sensor_at(s, id_of(s, s->mj->OBJ_SENSOR, name));
}

// Returns the linear velocity of the centre of mass of a body's subtree.
static inline const double* com_velocity(const sim* s, const char* name) {
  return derived(s, subtree_linvel) + 3 * body(s, name);
}

// Rotates a world-frame vector into the local frame whose rotation matrix is `frame`.
static inline vector to_local_frame(vector v, const double* frame) {
  vector own;
  for (int i = 0; i < 3; i++)
    own.at[i] = v.at[X] * frame[i] + v.at[Y] * frame[3 + i] + v.at[Z] * frame[6 + i];
  return own;
}

//------------------------------------------- outputs ---------------------------------------------

// Writes the observations "position", which is qpos from `first_position` on, and "velocity".
static inline void put_state(sim* s, size_t first_position) {
  begin_vector(s, "position");
  add_range(s, s->a.qpos, first_position, s->nq);
  put_vector(s, "velocity", s->a.qvel, s->nv);
}

// Writes an observation of zeros, for EnvPool only. There every task of a domain has the
// observations of all that domain's tasks.
static inline void put_padding(sim* s, const char* name, size_t count) {
  if (!s->for_envpool) return;
  begin_vector(s, name);
  for (size_t i = 0; i < count; i++) add(s, 0);
}

// Writes the observation "touch": log1p of each sensor in a NULL-terminated list.
static inline void put_touch(sim* s, const char* const* names) {
  begin_vector(s, "touch");
  for (; *names; names++) add(s, log1p(*sensor(s, *names)));
}

// Appends each hinge joint's value: pass qpos with jnt_qposadr, or qvel with jnt_dofadr.
static inline void add_hinges(sim* s, const double* values, const int* addresses) {
  for (size_t i = 0; i < s->mj->extents.jnt_type.count; i++) {
    if (s->a.jnt_type[i] == s->mj->JNT_HINGE) add(s, values[addresses[i]]);
  }
}

//-------------------------------------------- starts ---------------------------------------------

static inline double uniform(sim* s, double low, double high) {
  return shoal_legacy_uniform(s->legacy, low, high);
}

static inline double normal(sim* s) {
  return shoal_legacy_normal(s->legacy);
}

// Draws a uniformly random unit vector of `count` dimensions.
static inline void draw_direction(sim* s, double* direction, size_t count) {
  for (size_t i = 0; i < count; i++) direction[i] = normal(s);
  normalise(s, direction, count);
}

// Draws a rotation about the z axis, as a quaternion.
static inline void draw_heading(sim* s, double* quat) {
  double azimuth = uniform(s, 0, 2 * PI);
  quat[0] = cos(azimuth / 2);
  quat[1] = quat[2] = 0;
  quat[3] = sin(azimuth / 2);
}

// Draws a position within a joint's range, or any angle if the joint is unlimited.
static inline double draw_position(sim* s, size_t index) {
  const double* range = s->a.jnt_range + 2 * index;
  return s->a.jnt_limited[index] ? uniform(s, range[0], range[1]) : uniform(s, -PI, PI);
}

// Draws the position of every limited joint and every hinge, and the orientation of every free
// joint. It is the reference's randomize_limited_and_rotational_joints.
void shoal_suite_randomize_joints(sim* s);

// Randomizes the joints again and again, until there are no contacts.
void shoal_suite_randomize_until_no_contact(sim* s);

#endif  // SHOAL_ENVS_DM_CONTROL_SUITE_H_
