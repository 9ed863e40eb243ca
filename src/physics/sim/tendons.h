// Spatial tendons in a scene. Each is a chain of capsules, and a slack string hangs as a catenary.

#ifndef SHOAL_PHYSICS_SIM_TENDONS_H_
#define SHOAL_PHYSICS_SIM_TENDONS_H_

#include "physics/sim/scenery.h"

// Appends the scenery's tendons to a scene, as mj_tendon has left them in the simulation's mjData.
void shoal_sim_add_tendons(const sim* s, const sim_scenery* scenery, render_scene* scene);

#endif  // SHOAL_PHYSICS_SIM_TENDONS_H_
