// MuJoCo's rigid-body physics, with one env in each lane of a SIMD vector.
//
// It solves the problem that MuJoCo's solvers converge to, and so equals a converged mj_step to
// rounding. It has hinge, slide and free joints in any number of trees; joint and tendon limits;
// spheres and capsules that touch each other and level planes, with pyramidal friction; springs,
// dampers, fixed tendons, motors and servos; the inertia-box model of a fluid; Euler and RK4.
//
//   lanes_model* model = NULL;
//   shoal_lanes_compile(&source, &wishes, &model, &error);     // tables, shared by all threads
//   const lanes_pipeline* run = shoal_lanes_pipeline(model, LANES_FLOAT64, isa);
//   lanes_work* work = run->open(model);                       // one thread's memory
//   run->load(work, states, controls);                         // `run->width` envs
//   run->step(work, 5);
//   run->store(work, states, outcomes);
//
// model/ turns a MuJoCo model into tables. stages/ has the equations, as loops over those tables,
// and stages/pipeline.h lists them in order. They are compiled for every combination of
//
//   space      3D, or the xz plane for a model that cannot leave it, which is twice as fast
//   precision  float64, or float32 with twice the lanes
//   width      a vector of each instruction set, or one lane, which is plain scalar C
//
// An env's bits depend on neither its neighbours nor the width. Work is skipped only where no lane
// needs it, and a lane that does not need it adds exact zeros. No choice that changes a rounding
// looks at another lane, and there is no libm call or fused multiply-add.

#ifndef SHOAL_PHYSICS_LANES_LANES_H_
#define SHOAL_PHYSICS_LANES_LANES_H_

#include "base/isa.h"
#include "physics/lanes/source.h"

enum { LANES_MAX_WIDTH = 16 };

typedef struct lanes_model lanes_model;
typedef struct lanes_work lanes_work;

typedef enum lanes_precision { LANES_FLOAT64, LANES_FLOAT32 } lanes_precision;

// clang-format off
// The arrays of mjData that `derive` can compute.
#define LANES_DERIVED_ARRAYS(X)                                                                    \
  X(xpos) X(xmat) X(xipos) X(geom_xpos) X(geom_xmat) X(site_xpos) X(cinert) X(cvel)                \
  X(subtree_linvel) X(ten_length) X(ten_velocity) X(qfrc_actuator) X(qfrc_constraint) X(cfrc_ext)  \
  X(sensordata)

// The arrays of a source that may differ between lanes.
#define LANES_VARIED_ARRAYS(X)                                                                     \
  X(body_mass) X(body_inertia) X(geom_friction) X(dof_damping) X(dof_armature) X(actuator_gear)    \
  X(jnt_stiffness) X(gravity) X(wrap_prm) X(geom_pos)
// clang-format on

#define LANES_INDEX(name) LANES_##name,
typedef enum lanes_derived { LANES_DERIVED_ARRAYS(LANES_INDEX) LANES_NUM_DERIVED } lanes_derived;
typedef enum lanes_varied { LANES_VARIED_ARRAYS(LANES_INDEX) LANES_NUM_VARIED } lanes_varied;

// A set of derived arrays has this bit for each. That of sensordata stands for velocimeters and
// gyros, and LANES_TOUCH for touch sensors.
#define LANES_BIT(name) (1U << LANES_##name)
#define LANES_TOUCH (1U << LANES_NUM_DERIVED)

// The derived arrays that need the solver's forces. The others need only positions and velocities.
#define LANES_FORCES (LANES_BIT(qfrc_constraint) | LANES_BIT(cfrc_ext) | LANES_TOUCH)

// What a caller will ask of a model.
typedef struct lanes_wishes {
  unsigned arrays;            // the set of derived arrays
  const bool* sensors;        // by sensor: whether sensordata must have it
  bool edits_geoms;           // geoms get other positions or sizes, so none may collide
  lanes_precision precision;  // the lowest that the model will run in
} lanes_wishes;

// Where `derive` writes: array k of lane l starts at arrays[k] + l * stride.
typedef struct lanes_view {
  double* arrays[LANES_NUM_DERIVED];
  size_t stride;
} lanes_view;

// How a lane has fared since it was loaded.
typedef enum lanes_outcome {
  LANES_OK,
  LANES_UNSETTLED,  // the solver did not converge
  LANES_UNSTABLE,   // an acceleration or a control was NaN, or beyond 1e10
  LANES_CROWDED,    // it had more contacts between bodies than there are rows for
  LANES_STIFF,      // a contact was too stiff for float32
} lanes_outcome;

// The stages, as compiled for one space, precision and width. Every list has an entry per lane. A
// state is qpos, qvel and qacc_warmstart, end to end, and may hold any bytes.
typedef struct lanes_pipeline {
  size_t width;

  // Makes one thread's memory, with the source's values in every lane, or returns NULL.
  lanes_work* (*open)(const lanes_model* model);
  void (*close)(lanes_work* work);

  // Gives one lane its own values of an array, in mjModel's shape, from the next `load` on.
  void (*vary)(lanes_work* work, size_t lane, lanes_varied array, const double* values);

  // The states must stay as they are until `store`.
  void (*load)(lanes_work* work, const double* const* states, const double* const* controls);

  // As mj_step, that many times. What can be derived is then that of its last mj_forward.
  void (*step)(lanes_work* work, int count);

  // As mj_forward. `place` does only what needs no solver.
  void (*forward)(lanes_work* work);
  void (*place)(lanes_work* work);

  // Returns a bit for each lane that has a contact, lane 0 lowest.
  unsigned (*find_contacts)(lanes_work* work);

  // Writes a set of the wished arrays.
  void (*derive)(lanes_work* work, unsigned arrays, const lanes_view* view);

  void (*store)(const lanes_work* work, double* const* states, lanes_outcome* outcomes);
} lanes_pipeline;

// Builds a model's tables. If it has what the stages lack, this fails with SHOAL_BAD_VALUE, and the
// message is a phrase that names the feature.
shoal_status shoal_lanes_compile(const lanes_source* source, const lanes_wishes* wishes,
                                 lanes_model** model, shoal_error* error);
void shoal_lanes_free(lanes_model* model);

// Return the pipeline for a model: with an instruction set's vectors, or with one lane.
const lanes_pipeline* shoal_lanes_pipeline(const lanes_model* model, lanes_precision precision,
                                           shoal_isa isa);
const lanes_pipeline* shoal_lanes_scalar_pipeline(const lanes_model* model,
                                                  lanes_precision precision);

// Returns the stiffness of a model's stiffest contact, as D times its inverse weight. That is about
// 10 in most, and grows as 1 / friction^2. Rounding errors grow with it.
double shoal_lanes_stiffness(const lanes_model* model);

// Returns roughly what `step` takes for one physics step of a vector, in nanoseconds.
double shoal_lanes_step_nanos(const lanes_model* model);

#endif  // SHOAL_PHYSICS_LANES_LANES_H_
