// Resets and steps on our own physics (lanes/lanes.h), a group of envs at a time.
//
// The physics, and all that a task reads of it, is computed for the whole group in lanes. The
// task's own `start` and `report` then take each env in turn, with the view pointed at its lane.

#ifndef SHOAL_PHYSICS_SIM_ON_LANES_H_
#define SHOAL_PHYSICS_SIM_ON_LANES_H_

#include "physics/sim/model.h"

typedef struct sim_lanes sim_lanes;

// Returns what a task reads, as a set of the derived arrays that our physics has.
unsigned shoal_sim_lanes_arrays(const sim_reads* reads);

// Makes one thread's memory, or returns NULL.
sim_lanes* shoal_sim_open_lanes(const sim_model* shared, const lanes_pipeline* pipeline);
void shoal_sim_close_lanes(sim_lanes* self);

// The `has_contacts` of a simulation on lanes.
bool shoal_sim_lane_has_contacts(sim* s);

#endif  // SHOAL_PHYSICS_SIM_ON_LANES_H_
