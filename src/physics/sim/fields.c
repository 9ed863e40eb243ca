// A MuJoCo task's named state: qpos, qvel and any act. sim.h declares these functions.
//
// Setting them is the reference's own recipe: write the arrays, call mj_forward, and observe. The
// time stays, and so does the solver's warm start, unless an older mj_forward moves it. It runs on
// the installed MuJoCo whatever the env's physics, as every physics has the same state.

#include <string.h>

#include "physics/sim/env.h"
#include "physics/sim/on_libmujoco.h"

// Returns the index at which a field starts in what mj_getState gives, whose first is the time.
static size_t start_of(const sim_model* shared, size_t field) {
  size_t start = 1;
  for (size_t i = 0; i < field; i++) start += (size_t)shared->fields[i].shape[0];
  return start;
}

static size_t bytes_of(const sim_model* shared, size_t field) {
  return (size_t)shared->fields[field].shape[0] * sizeof(double);
}

void shoal_sim_get(const shoal_data* data, size_t row, size_t field, void* value) {
  sim_env env = sim_env_at(data, row);
  memcpy(value, sim_saved_physics(&env) + start_of(env.shared, field), bytes_of(env.shared, field));
}

//-------------------------------------------- setting --------------------------------------------

typedef struct set_call {
  sim_env env;
  const void* const* values;
} set_call;

// Loads the env into the thread's mjData with its new values, and calls mj_forward. Returns the
// buffer for its new state.
static double* load_with_values(const set_call* call) {
  const sim_env* env = &call->env;
  sim* s = env->s;
  if (*sim_condition_of(env) == RESET_FAILED) shoal_mujoco_fail("its last reset failed");
  double* physics = s->outputs + s->capacity;
  memcpy(physics, sim_saved_physics(env), s->mj->state_size * sizeof *physics);
  for (size_t i = 0; env->shared->fields[i].name; i++) {
    if (!call->values[i]) continue;
    memcpy(physics + start_of(env->shared, i), call->values[i], bytes_of(env->shared, i));
  }
  shoal_sim_check(physics, s->mj->state_size);

  s->is_step = s->is_action_float32 = false;
  shoal_sim_view_data(s);
  shoal_sim_resume(env);
  s->mj->resetData(s->model, s->data);
  s->mj->setState(s->model, s->data, physics, s->mj->state_parts);
  shoal_sim_forward(s);
  shoal_mujoco_fail_if_warned();
  return physics;
}

// Also finishes a physics step, as only that checks the accelerations. It saves nothing.
static void try_values(void* context) {
  const set_call* call = context;
  load_with_values(call);
  call->env.s->mj->step2(call->env.s->model, call->env.s->data);
}

// Fills a derived array with NaN if the task reads it, so that its outputs keep their saved values.
static void forget(sim* s, mj_derived array, size_t count) {
  if (!(sim_model_of(s)->reads.arrays & 1U << array)) return;
  for (size_t i = 0; i < count; i++) s->a.derived[array][i] = NAN;
}

static void take_values(void* context) {
  const set_call* call = context;
  sim* s = call->env.s;
  double* physics = load_with_values(call);
  s->mj->getState(s->model, s->data, physics, s->mj->state_parts);

  // Gymnasium still shows the last step's forces: mj_forward leaves cfrc_ext alone, and computes
  // the motors' from the last action, which our state lacks
  if (!call->env.shared->family->refreshes_view && *s->a.time != 0) {
    forget(s, MJ_cfrc_ext, s->mj->extents.cfrc_ext.count);
    forget(s, MJ_qfrc_actuator, s->nv);
  }
  shoal_sim_report(call->env.shared, s);
  shoal_sim_recall_outputs(&call->env);
  shoal_sim_save(&call->env, physics);
}

shoal_status shoal_sim_check_set(const shoal_data* data, size_t row, const void* const* values,
                                 shoal_error* error) {
  shoal_error cause;
  if (!shoal_sim_run(data->scratch, try_values, &(set_call){sim_env_at(data, row), values}, &cause))
    return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "MuJoCo fails on this state: %.400s", cause.message);
}

// The check leaves out the task's outputs. If those fail, the env is as after a failed reset, and
// its next step is truncated.
void shoal_sim_set(const shoal_data* data, size_t row, const void* const* values) {
  set_call call = {sim_env_at(data, row), values};
  shoal_error cause;
  const char* failure = shoal_sim_run(call.env.s, take_values, &call, &cause);
  if (failure) shoal_sim_end_reset(&call.env, failure);
}
