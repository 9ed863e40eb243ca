// Continuous collision: keeping fast bodies from passing into the terrain within a step.

#ifndef SHOAL_PHYSICS_PLANAR_CONTINUOUS_H_
#define SHOAL_PHYSICS_PLANAR_CONTINUOUS_H_

#include "physics/planar/world.h"

// Takes each body back to any impact on its way from `starts`, earliest first. The body is stopped
// there, without its joints, and moves on for the rest of the step.
void shoal_planar_resolve_impacts(const planar_model* model, planar_scene* scene,
                                  const planar_place starts[PLANAR_MAX_BODIES]);

#endif  // SHOAL_PHYSICS_PLANAR_CONTINUOUS_H_
