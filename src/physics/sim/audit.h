// A trial of our physics beside the installed MuJoCo, before an env may use it.
//
// MuJoCo's rules change between versions, and it gains features that coverage.c cannot know of. So
// a reset and a few steps of the task are played on both, each from the same state, with MuJoCo's
// solver run to convergence. The states and the outputs must agree.

#ifndef SHOAL_PHYSICS_SIM_AUDIT_H_
#define SHOAL_PHYSICS_SIM_AUDIT_H_

#include "physics/sim/model.h"

// Runs the trial while the env opens, on a float64 pipeline. Fails if the two differ.
shoal_status shoal_sim_audit(const sim_model* shared, const shoal_layout* layout,
                             const lanes_pipeline* pipeline, shoal_error* error);

#endif  // SHOAL_PHYSICS_SIM_AUDIT_H_
