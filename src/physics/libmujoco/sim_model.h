// What the envs of one task share.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_
#define SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_

#include "physics/libmujoco/sim.h"

// The state's columns. A family that draws from RandomState has that next, and then come the edits.
enum { PHYSICS_COLUMN, OUTPUTS_COLUMN, MEMORY_COLUMN, CONDITION_COLUMN, MORE_COLUMNS };

typedef enum sim_condition { JUST_SEEDED, SOUND, BROKEN_BY_RESET } sim_condition;

typedef struct sim_model {
  mj_binding mj;  // first, so that a simulation can find the rest
  mj_model* pristine;
  const sim_family* family;
  const sim_task* task;
  const shoal_option* options;

  size_t first_edit_column;
  size_t num_edits;
  mj_extent edits[SIM_MAX_EDITS];

  size_t num_values;  // of all the outputs
  size_t num_outputs;
  struct {
    shoal_dtype dtype;
    size_t count;
  } outputs[SHOAL_MAX_FIELDS];
  double* action_bounds;
} sim_model;

// Has the task put its outputs, and adds those of its family.
static inline void shoal_sim_report(const sim_model* shared, sim* s) {
  s->num_values = 0;
  s->reward = 0;
  s->terminated = false;
  s->task->report(s);
  if (shared->family->reports_discount && !s->for_envpool)
    put_step_info(s, "discount", SHOAL_FLOAT64, !s->terminated);
}

#endif  // SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_
