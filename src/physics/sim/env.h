// One env's columns, and the parts of a reset or a step that are the same for every physics.

#ifndef SHOAL_PHYSICS_SIM_ENV_H_
#define SHOAL_PHYSICS_SIM_ENV_H_

#include "physics/sim/model.h"

// An env, and the simulation of the thread that works on it.
typedef struct sim_env {
  const sim_model* shared;
  sim* s;
  const shoal_data* data;
  size_t row;
} sim_env;

static inline sim_env sim_env_at(const shoal_data* data, size_t row) {
  return (sim_env){data->model, data->scratch, data, row};
}

// Returns an env's entry in a state column that has `bytes` per env.
static inline void* sim_entry(const sim_env* env, size_t column, size_t bytes) {
  return (char*)env->data->state[column] + env->row * bytes;
}

// Returns what mj_getState gave: time, qpos, qvel, and the rest.
static inline double* sim_saved_physics(const sim_env* env) {
  return sim_entry(env, PHYSICS_COLUMN, env->shared->mj.state_size * sizeof(double));
}

static inline uint8_t* sim_condition_of(const sim_env* env) {
  return sim_entry(env, CONDITION_COLUMN, 1);
}

// Records how a reset or a step went. `cause` is NULL unless it failed.
void shoal_sim_end_reset(const sim_env* env, const char* cause);
void shoal_sim_end_step(const sim_env* env, const shoal_row_step_* step, const char* cause);

// The functions below may fail the env, so they must run inside a guard.

// Fails on a NaN or a value beyond 1e10. Such values can make MuJoCo index out of bounds, and it
// checks only part of its state and none of its model for them.
void shoal_sim_check(const double* values, size_t count);

// Gives the simulation an env's params, on the unedited model. It reads none of the env's state.
void shoal_sim_load_params(const sim_env* env);

// Prepares the simulation for the task's `start`.
void shoal_sim_begin_reset(const sim_env* env);

// Saves what `start` has written beside the state: the task's memory and its edits of the model.
void shoal_sim_save_start(const sim_env* env);

// Loads the task's memory and the env's own arrays of the model, to go on from a start or a step.
void shoal_sim_resume(const sim_env* env);

// Replaces each NaN among the outputs just reported by the value that the env has saved.
void shoal_sim_recall_outputs(const sim_env* env);

// Saves `physics`, the outputs just reported and the task's memory, unless MuJoCo has warned.
void shoal_sim_save(const sim_env* env, const double* physics);

// Computes the outputs, and saves them with `physics`. The env's columns are written last, so that
// a failure leaves them as they were.
void shoal_sim_report_and_save(const sim_env* env, const double* physics);

#endif  // SHOAL_PHYSICS_SIM_ENV_H_
