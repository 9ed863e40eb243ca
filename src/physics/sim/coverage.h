// Which models our physics covers, and their translation for its compiler.

#ifndef SHOAL_PHYSICS_SIM_COVERAGE_H_
#define SHOAL_PHYSICS_SIM_COVERAGE_H_

#include "physics/sim/model.h"

// Gives a task its `tables` while the env opens, or fails with the features that stop it.
shoal_status shoal_sim_compile(sim_model* shared, shoal_error* error);

// Adds a feature to a phrase, so that one error names all that a model must do without.
void shoal_sim_name_feature(shoal_error* phrase, const char* feature);

#endif  // SHOAL_PHYSICS_SIM_COVERAGE_H_
