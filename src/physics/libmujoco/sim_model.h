// The data that all the envs of one MuJoCo task share, and the layout of an env's state.

#ifndef SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_
#define SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_

#include "physics/libmujoco/sim.h"

// The state columns that every task has. A family that uses RandomState has a column for it next,
// and then comes one for each model array that the task edits.
enum { PHYSICS_COLUMN, OUTPUTS_COLUMN, MEMORY_COLUMN, CONDITION_COLUMN, NUM_FIXED_COLUMNS };

// The values of CONDITION_COLUMN. Snapshots store them.
typedef enum sim_condition { JUST_SEEDED, RUNNING, RESET_FAILED } sim_condition;

typedef struct sim_model {
  mj_binding mj;         // must come first: owner_of casts a sim's binding to its sim_model
  mj_model* base_model;  // our copy of the compiled model, without any task's edits
  const sim_family* family;
  const sim_task* task;
  const shoal_option* options;

  size_t first_edit_column;
  size_t num_edits;
  mj_extent edits[SIM_MAX_EDITS];  // the model arrays that the task edits

  size_t num_values;  // in all of one env's outputs
  size_t num_saved;   // in its state, where each output has `depth` frames
  size_t num_outputs;
  struct {
    shoal_dtype dtype;
    size_t count;  // values in one frame of this output
    size_t depth;  // frames; 1 unless it is a stacked observation
  } outputs[SHOAL_MAX_FIELDS];
  double* action_bounds;  // nu lower bounds, and then nu upper bounds
} sim_model;

// Calls the task's `report`, and then appends the family's own outputs.
static inline void shoal_sim_report(const sim_model* shared, sim* s) {
  s->num_values = 0;
  s->reward = 0;
  s->terminated = false;
  s->task->report(s);
  if (shared->family->reports_discount && !s->for_envpool)
    put_step_info(s, "discount", SHOAL_FLOAT64, !s->terminated);
}

#endif  // SHOAL_PHYSICS_LIBMUJOCO_SIM_MODEL_H_
