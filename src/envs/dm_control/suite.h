// What dm_control's tasks share. Each domain lists its tasks in a file of its own.

#ifndef SHOAL_ENVS_DM_CONTROL_SUITE_H_
#define SHOAL_ENVS_DM_CONTROL_SUITE_H_

#include "envs/dm_control/rewards.h"
#include "envs/dm_control/tasks.h"
#include "physics/libmujoco/numpy.h"

static inline const suite_task* task_of(const sim* s) {
  return (const suite_task*)((const char*)s->task - offsetof(suite_task, does));
}

//-------------------------------------------- names ----------------------------------------------

enum { X, Y, Z };
enum { XX, XY, XZ, YX, YY, YZ, ZX, ZY, ZZ };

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
  return s->a.xmat + 9 * body(s, name);
}

static inline const double* geom_xpos(const sim* s, const char* name) {
  return s->a.geom_xpos + 3 * geom(s, name);
}

static inline const double* site_xpos(const sim* s, const char* name) {
  return s->a.site_xpos + 3 * site(s, name);
}

static inline double* geom_size(const sim* s, const char* name) {
  return s->a.geom_size + 3 * geom(s, name);
}

static inline double* site_size(const sim* s, const char* name) {
  return s->a.site_size + 3 * site(s, name);
}

static inline const double* sensor(const sim* s, const char* name) {
  return s->a.sensordata + s->a.sensor_adr[id_of(s, s->mj->OBJ_SENSOR, name)];
}

// Of the centre of mass of a body and all that hangs on it. This needs SPEEDS.
static inline const double* velocity_of(const sim* s, const char* name) {
  return s->a.subtree_linvel + 3 * body(s, name);
}

static inline vector in_frame(vector v, const double* frame) {
  vector own;
  for (int i = 0; i < 3; i++)
    own.at[i] = v.at[X] * frame[i] + v.at[Y] * frame[3 + i] + v.at[Z] * frame[6 + i];
  return own;
}

//------------------------------------------- outputs ---------------------------------------------

static inline void put_state(sim* s, size_t first_position) {
  begin_vector(s, "position");
  add_range(s, s->a.qpos, first_position, s->nq);
  put_vector(s, "velocity", s->a.qvel, s->nv);
}

// EnvPool gives every task of a domain the observations of all of them.
static inline void put_padding(sim* s, const char* name, size_t count) {
  if (!s->for_envpool) return;
  begin_vector(s, name);
  for (size_t i = 0; i < count; i++) add(s, 0);
}

// Puts the logarithms of some touch sensors, up to a NULL.
static inline void put_touch(sim* s, const char* const* names) {
  begin_vector(s, "touch");
  for (; *names; names++) add(s, log1p(*sensor(s, *names)));
}

// Adds each hinge's value in qpos or in qvel.
static inline void add_hinges(sim* s, const double* values, const int* places) {
  for (size_t i = 0; i < s->mj->of.jnt_type.count; i++) {
    if (s->a.jnt_type[i] == s->mj->JNT_HINGE) add(s, values[places[i]]);
  }
}

//-------------------------------------------- starts ---------------------------------------------

static inline double uniform(sim* s, double low, double high) {
  return shoal_legacy_uniform(s->legacy, low, high);
}

static inline double normal(sim* s) {
  return shoal_legacy_normal(s->legacy);
}

static inline void draw_direction(sim* s, double* direction, size_t count) {
  for (size_t i = 0; i < count; i++) direction[i] = normal(s);
  normalise(s, direction, count);
}

// Draws a turn about the vertical, as a quaternion.
static inline void draw_heading(sim* s, double* turn) {
  double azimuth = uniform(s, 0, 2 * PI);
  turn[0] = cos(azimuth / 2);
  turn[1] = turn[2] = 0;
  turn[3] = sin(azimuth / 2);
}

// Draws within a joint's limits, or any angle.
static inline double draw_position(sim* s, size_t index) {
  const double* range = s->a.jnt_range + 2 * index;
  return s->a.jnt_limited[index] ? uniform(s, range[0], range[1]) : uniform(s, -PI, PI);
}

// Draws every joint that has limits or turns.
void shoal_suite_scramble(sim* s);

// Scrambles until nothing touches.
void shoal_suite_scramble_apart(sim* s);

// Takes physics steps without working out the sensors, which change nothing else.
void shoal_suite_advance_unsensed(sim* s, int steps);

// Works out all that follows from the state, with the actuators off.
void shoal_suite_settle(sim* s);

// Settles, and returns whether anything touches. It counts one more try.
bool shoal_suite_touches(sim* s, int* tries);

// Goes back to the model's own state, and settles whatever MuJoCo may think of that.
void shoal_suite_clear(sim* s);

#endif  // SHOAL_ENVS_DM_CONTROL_SUITE_H_
