// What simple_formation and simple_line share: each agent is to stand on a place of its own.

#ifndef SHOAL_ENVS_MPE2_PLACES_H_
#define SHOAL_ENVS_MPE2_PLACES_H_

#include "envs/mpe2/world.h"

// Matches the agents to as many places, with the least total distance. Gives every agent minus the
// mean of those distances, each capped at 2, and returns whether all are under 0.05.
bool mpe2_reward_places(const mpe2_world* world, const mpe2_vector* places, double* rewards);

// Writes an agent's velocity and position, and where the landmarks are from it.
float* mpe2_observe_places(const mpe2_world* world, int agent, float* out);

#endif  // SHOAL_ENVS_MPE2_PLACES_H_
