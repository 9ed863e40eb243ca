// The velocity solver: sequential impulses on the joints and the contacts of several worlds at
// once.

#ifndef SHOAL_PHYSICS_PLANAR_VELOCITIES_H_
#define SHOAL_PHYSICS_PLANAR_VELOCITIES_H_

#include "physics/planar/world.h"

enum { PLANAR_SWEEPS = 180 };

#define PLANAR_TOO_MANY_TOUCH \
  "more pieces of terrain touched one body than the physics has room for"

// The solver for one instruction set.
typedef struct planar_solver {
  // Changes the bodies' velocities so that they keep to their constraints, and stores the impulses.
  void (*solve)(const planar_model* model, planar_scene* const* scenes, size_t count,
                void* scratch);
  size_t scratch_bytes;
} planar_solver;

#endif  // SHOAL_PHYSICS_PLANAR_VELOCITIES_H_
