// Which models our physics covers, and their translation for its compiler.

#ifndef SHOAL_PHYSICS_SIM_COVERAGE_H_
#define SHOAL_PHYSICS_SIM_COVERAGE_H_

#include "physics/sim/model.h"

// Compiles a task's model while the env opens, or fails with the name of a feature that stops it.
shoal_status shoal_sim_compile(const sim_model* shared, lanes_model** tables, shoal_error* error);

#endif  // SHOAL_PHYSICS_SIM_COVERAGE_H_
