// One step of the particle world: the agents' actions, soft contacts, and Euler integration.
//
// A discrete action is move + 5 * word, or only one of the two for an agent that is silent or
// fixed. The moves are none, left, right, down and up. A continuous action has a strength from 0 to
// 1 for each move, and then the message.

#ifndef SHOAL_ENVS_MPE2_PHYSICS_H_
#define SHOAL_ENVS_MPE2_PHYSICS_H_

#include "envs/mpe2/world.h"

enum { MPE2_MOVES = 5 };

// Advances a world. `actions` has a row for each agent. `was_float32` says that the caller gave
// them so, and MPE2 then subtracts opposite moves in float32. `paces` scales each agent's
// acceleration and top speed.
void mpe2_advance(const mpe2_world* world, const double* actions, bool was_float32,
                  const double* paces);

#endif  // SHOAL_ENVS_MPE2_PHYSICS_H_
