// A small model for the lanes pipelines that needs no MuJoCo, and runs of it.
//
// It has a part for every stage: a floor, a body with a folding leg and a jointless foot, a loose
// ball, limits, a tendon, a motor, a servo, sensors, and in 3D a fluid.

#ifndef SHOAL_TESTS_PHYSICS_ROBOT_H_
#define SHOAL_TESTS_PHYSICS_ROBOT_H_

#include "physics/lanes/lanes.h"

enum { ROBOT_ENVS = LANES_MAX_WIDTH, ROBOT_ROOM = 96 };  // the latter is the length of any array

typedef struct robot {
  lanes_model* model;
  unsigned arrays;  // the derived ones that its space has
  int nq, nv;
  double qpos0[ROBOT_ROOM];
} robot;

// Compiles the model. shoal_lanes_free frees its `model`.
robot robot_compile(bool is_planar, bool is_rk4);

typedef struct robot_run {
  uint64_t digests[ROBOT_ENVS];  // of each env's states and derived arrays
  unsigned failed, touched;      // a bit for each env
  double states[ROBOT_ENVS][ROBOT_ROOM];
} robot_run;

// Plays the same envs on any pipeline, each with its own masses and controls. At every step, those
// that have a bit in `spoilt` get arbitrary bytes in their state, controls or masses.
robot_run robot_play(const robot* self, const lanes_pipeline* pipeline, int steps, unsigned spoilt);

#endif  // SHOAL_TESTS_PHYSICS_ROBOT_H_
