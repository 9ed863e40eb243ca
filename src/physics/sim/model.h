// The data that all the envs of one MuJoCo task share, and the layout of an env's state.

#ifndef SHOAL_PHYSICS_SIM_MODEL_H_
#define SHOAL_PHYSICS_SIM_MODEL_H_

#include "physics/lanes/lanes.h"
#include "physics/sim/sim.h"

// The state columns that every task has. A family that uses RandomState has a column for it next,
// and then comes one for each model array that the task edits.
enum { PHYSICS_COLUMN, OUTPUTS_COLUMN, MEMORY_COLUMN, CONDITION_COLUMN, NUM_FIXED_COLUMNS };

// The values of CONDITION_COLUMN. Snapshots store them.
typedef enum sim_condition { JUST_SEEDED, RUNNING, RESET_FAILED } sim_condition;

// The arrays of the model that a caller may give are the first of LANES_VARIED_ARRAYS.
enum { SIM_NUM_PARAMS = LANES_gravity + 1 };

enum { SIM_MAX_FIELDS = 3 };  // of named state: qpos, qvel and act

#define SIM_HUGE 1e10  // MuJoCo's mjMAXVAL

typedef struct sim_model {
  mj_binding mj;         // must come first: sim_model_of casts a sim's binding to its sim_model
  mj_model* base_model;  // our copy of the compiled model, without any task's edits
  const sim_family* family;
  const sim_task* task;
  const shoal_option* options;

  sim_reads reads;
  lanes_model* tables;  // these two are NULL on libmujoco
  const lanes_pipeline* pipeline;
  bool resets_with_forces;      // mj_forward computes cfrc_ext, for a sensor; found only for lanes
  struct sim_scenery* scenery;  // NULL unless the env draws frames

  shoal_field fields[SIM_MAX_FIELDS + 1];
  shoal_field params[SIM_NUM_PARAMS + 1];
  const double* base_params[SIM_NUM_PARAMS];  // in `base_model`
  size_t param_bytes[SIM_NUM_PARAMS];
  unsigned edited_params;  // a bit for each that the task edits
  size_t first_edit_column;
  size_t num_edits;
  mj_extent edits[SIM_MAX_EDITS];  // the model arrays that the task edits

  size_t num_values;  // in all of one env's outputs
  size_t num_outputs;
  struct {
    shoal_dtype dtype;
    size_t count;  // of its values
  } outputs[SHOAL_MAX_FIELDS];
  double* action_bounds;  // nu lower bounds, and then nu upper bounds
} sim_model;

static inline const sim_model* sim_model_of(const sim* s) {
  return (const sim_model*)s->mj;
}

// Returns the precision in which our physics is to run a model.
static inline lanes_precision sim_precision_of(const sim_model* shared) {
  return shared->options[SIM_PHYSICS].number == SIM_FAST32 ? LANES_FLOAT32 : LANES_FLOAT64;
}

// Makes one thread's simulation, on a pipeline of our physics or with NULL on libmujoco. Returns
// NULL if memory ran out. shoal_sim_close_scratch frees it.
sim* shoal_sim_make(const sim_model* shared, const lanes_pipeline* pipeline);

// Points a simulation's view at its mjData.
static inline void shoal_sim_view_data(sim* s) {
  shoal_mujoco_find_arrays(s->mj, s->model, s->data, &s->a);
  s->lane_offset = 0;
}

// Returns a simulation's own copy of an array that may differ between envs.
static inline double* shoal_sim_varied(const sim* s, lanes_varied array) {
#define VARIED_ARRAY(name) s->a.name,
  return (double*[]){LANES_VARIED_ARRAYS(VARIED_ARRAY)}[array];
}

// Calls the task's `report`, and then appends the family's own outputs.
static inline void shoal_sim_report(const sim_model* shared, sim* s) {
  s->num_values = 0;
  s->reward = 0;
  s->terminated = false;
  s->task->report(s);
  if (shared->family->reports_discount && !s->for_envpool)
    put_step_info(s, "discount", SHOAL_FLOAT64, !s->terminated);
}

#endif  // SHOAL_PHYSICS_SIM_MODEL_H_
