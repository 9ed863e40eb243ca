// The terrain of the quadruped's escape task: a bowl with random bumps.

#ifndef SHOAL_ENVS_DM_CONTROL_TERRAIN_H_
#define SHOAL_ENVS_DM_CONTROL_TERRAIN_H_

#include "envs/dm_control/suite.h"

// Fills the model's first height field with a new random terrain.
void shoal_suite_draw_terrain(sim* s);

#endif  // SHOAL_ENVS_DM_CONTROL_TERRAIN_H_
