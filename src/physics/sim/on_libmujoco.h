// Resets and steps on the installed MuJoCo: load an env into the thread's mjData, run it, and save.
//
// Only a task that our physics cannot run may call the functions here.

#ifndef SHOAL_PHYSICS_SIM_ON_LIBMUJOCO_H_
#define SHOAL_PHYSICS_SIM_ON_LIBMUJOCO_H_

#include "physics/sim/model.h"

// Runs `work` on one env inside a guard, and leaves the thread's simulation fit for the next env.
// Returns NULL, or if the env failed the message in `cause`.
const char* shoal_sim_run(sim* s, void (*work)(void* context), void* context, shoal_error* cause);

// Calls mj_forward as a reset does. It first checks qpos and qvel, as mj_forward can crash on a
// NaN.
void shoal_sim_forward(sim* s);

// Resets the mjData to the model's default state, as before `start`.
void shoal_sim_clear(sim* s);

// The `has_contacts` of a simulation on libmujoco.
bool shoal_sim_data_has_contacts(sim* s);

#endif  // SHOAL_PHYSICS_SIM_ON_LIBMUJOCO_H_
