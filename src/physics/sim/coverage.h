// Which models our physics covers, and their translation for its compiler.

#ifndef SHOAL_PHYSICS_SIM_COVERAGE_H_
#define SHOAL_PHYSICS_SIM_COVERAGE_H_

#include "physics/sim/model.h"

// Gives a task its `tables` while the env opens, or fails with the features that stop it.
shoal_status shoal_sim_compile(sim_model* shared, shoal_error* error);

#endif  // SHOAL_PHYSICS_SIM_COVERAGE_H_
