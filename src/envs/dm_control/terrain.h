// The bumpy bowl that the quadruped escapes from.

#ifndef SHOAL_ENVS_DM_CONTROL_TERRAIN_H_
#define SHOAL_ENVS_DM_CONTROL_TERRAIN_H_

#include "envs/dm_control/suite.h"

// Draws the model's first height field anew.
void shoal_suite_draw_terrain(sim* s);

#endif  // SHOAL_ENVS_DM_CONTROL_TERRAIN_H_
