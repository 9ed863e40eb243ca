#include "physics/sim/env.h"

#include <string.h>

static double* saved_outputs(const sim_env* env) {
  return sim_entry(env, OUTPUTS_COLUMN, env->shared->num_values * sizeof(double));
}

static double* saved_memory(const sim_env* env) {
  return sim_entry(env, MEMORY_COLUMN, sizeof env->s->memory);
}

static shoal_legacy_random* random_state(const sim_env* env) {
  if (!env->shared->family->uses_random_state) return NULL;
  return sim_entry(env, NUM_FIXED_COLUMNS, sizeof(shoal_legacy_random));
}

static void fail_if_unstable(bool is_unstable) {
  if (is_unstable) shoal_mujoco_fail("the simulation is unstable: its state is NaN or huge");
}

// Subtracts the magnitudes' bits as integers, which vectorises, and in which NaN is above any
// number.
void shoal_sim_check(const double* values, size_t count) {
  uint64_t limit = 0;
  memcpy(&limit, &(double){SIM_HUGE}, sizeof limit);
  uint64_t borrows = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    memcpy(&bits, values + i, sizeof bits);
    borrows |= limit - (bits & INT64_MAX);
  }
  fail_if_unstable(borrows > INT64_MAX);
}

static void check_floats(const float* values, size_t count) {
  int is_bad = 0;
  for (size_t i = 0; i < count; i++) is_bad |= !(fabsf(values[i]) <= (float)SIM_HUGE);
  fail_if_unstable(is_bad);
}

//---------------------------------- an env's arrays of the model ---------------------------------

static size_t edit_bytes(const sim_env* env, size_t index) {
  return env->shared->edits[index].count * env->shared->edits[index].item_bytes;
}

static void* edit_in_model(const sim_env* env, const mj_model* model, size_t index) {
  return shoal_mujoco_model_array(env->s->mj, model, env->shared->edits[index]);
}

static void* edit_in_state(const sim_env* env, size_t index) {
  return sim_entry(env, env->shared->first_edit_column + index, edit_bytes(env, index));
}

// Copies the arrays that the task edits into the thread's model, from the env's state or from the
// unedited model.
static void load_edits(const sim_env* env, bool from_base_model) {
  for (size_t i = 0; i < env->shared->num_edits; i++) {
    mj_extent edit = env->shared->edits[i];
    const void* from =
        from_base_model ? edit_in_model(env, env->shared->base_model, i) : edit_in_state(env, i);
    if (edit.item_bytes == sizeof(float)) check_floats(from, edit.count);
    if (edit.item_bytes == sizeof(double)) shoal_sim_check(from, edit.count);
    memcpy(edit_in_model(env, env->s->model, i), from, edit_bytes(env, i));
  }
}

// Undoes the array params that the thread's model has from the last env.
static void drop_params(const sim_env* env) {
  const sim_model* shared = env->shared;
  for (size_t i = 0; i < SIM_NUM_PARAMS; i++) {
    if (!(env->s->given_params >> i & 1)) continue;
    memcpy(shoal_sim_varied(env->s, i), shared->base_params[i], shared->param_bytes[i]);
  }
  env->s->given_params = 0;
}

// Gives the simulation an env's params, but for the arrays in the mask `left_out`.
static void add_params(const sim_env* env, unsigned left_out) {
  env->s->params = env->data->params;
  env->s->row = env->row;
  if (!env->data->array_params_) return;
  for (size_t i = 0; i < SIM_NUM_PARAMS; i++) {
    shoal_array_param_ given = env->data->array_params_[i];
    if (!given.values || left_out >> i & 1) continue;
    const double* own = given.values + env->row * given.stride;
    if (isnan(*own)) continue;
    memcpy(shoal_sim_varied(env->s, i), own, env->shared->param_bytes[i]);
    env->s->given_params |= 1U << i;
  }
  if (env->s->task->override) env->s->task->override(env->s);
}

static void load_model(const sim_env* env, bool from_base_model, unsigned left_out) {
  if (env->s->given_params) drop_params(env);
  load_edits(env, from_base_model);
  add_params(env, left_out);
}

void shoal_sim_load_params(const sim_env* env) {
  load_model(env, true, 0);
}

// An array that the task edits is the model's own until a reset has saved it.
void shoal_sim_get_array_param(const shoal_data* data, size_t row, size_t index, double* values) {
  sim_env env = sim_env_at(data, row);
  const sim_model* shared = env.shared;
  const void* own = shared->base_params[index];
  for (size_t i = 0; *sim_condition_of(&env) == RUNNING && i < shared->num_edits; i++) {
    if (strcmp(shared->task->edits[i], shared->params[index].name) == 0)
      own = edit_in_state(&env, i);
  }
  memcpy(values, own, shared->param_bytes[index]);
}

//--------------------------------------- resets and steps ----------------------------------------

void shoal_sim_begin_reset(const sim_env* env) {
  sim* s = env->s;
  s->is_step = false;
  s->is_first_episode = *sim_condition_of(env) != RUNNING;
  s->random = &env->data->random[env->row];
  s->legacy = random_state(env);
  memset(s->memory, 0, sizeof s->memory);

  // the arrays that the task edits go into the state, which must not keep a caller's values
  load_model(env, s->is_first_episode, env->shared->edited_params);
}

void shoal_sim_save_start(const sim_env* env) {
  memcpy(saved_memory(env), env->s->memory, sizeof env->s->memory);
  for (size_t i = 0; i < env->shared->num_edits; i++) {
    memcpy(edit_in_state(env, i), edit_in_model(env, env->s->model, i), edit_bytes(env, i));
  }
}

void shoal_sim_resume(const sim_env* env) {
  bool has_failed = env->s->is_step && *sim_condition_of(env) == RESET_FAILED;
  if (has_failed) shoal_mujoco_fail("its last reset failed");
  memcpy(env->s->memory, saved_memory(env), sizeof env->s->memory);
  load_model(env, false, 0);
}

void shoal_sim_recall_outputs(const sim_env* env) {
  double* fresh = env->s->outputs;
  const double* saved = saved_outputs(env);
  for (size_t i = 0; i < env->shared->num_values; i++) {
    if (isnan(fresh[i])) fresh[i] = saved[i];
  }
}

void shoal_sim_save(const sim_env* env, const double* physics) {
  const sim* s = env->s;
  shoal_mujoco_fail_if_warned();
  memcpy(sim_saved_physics(env), physics, s->mj->state_size * sizeof *physics);
  memcpy(saved_outputs(env), s->outputs, env->shared->num_values * sizeof *s->outputs);
  memcpy(saved_memory(env), s->memory, sizeof s->memory);
}

void shoal_sim_report_and_save(const sim_env* env, const double* physics) {
  shoal_sim_check(physics, env->s->mj->state_size);
  shoal_sim_report(env->shared, env->s);
  shoal_sim_save(env, physics);
}

void shoal_sim_end_reset(const sim_env* env, const char* cause) {
  *sim_condition_of(env) = cause ? RESET_FAILED : RUNNING;
  if (!cause) return;
  shoal_env_fail(env->data, env->row, cause);
  memset(saved_outputs(env), 0, env->shared->num_values * sizeof(double));
}

void shoal_sim_end_step(const sim_env* env, const shoal_row_step_* step, const char* cause) {
  *step->reward = cause ? 0 : env->s->reward;
  *step->terminated = !cause && env->s->terminated;
  *step->truncated = cause != NULL;
  if (cause) shoal_env_fail(env->data, env->row, cause);
}

//------------------------------------- seeding and observing -------------------------------------

void shoal_sim_seed(const shoal_data* data, size_t row, shoal_seed seed) {
  sim_env env = sim_env_at(data, row);
  if (*sim_condition_of(&env) == RUNNING) *sim_condition_of(&env) = JUST_SEEDED;
  if (random_state(&env)) shoal_legacy_seed(random_state(&env), seed);
}

// Copies the saved outputs out. Only float64 outputs may be arrays; the others are scalars.
void shoal_sim_observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const sim_model* shared = data->model;
  size_t stride = shared->num_values;
  const double* from = (const double*)data->state[OUTPUTS_COLUMN] + first * stride;
  for (size_t i = 0; i < shared->num_outputs; i++) {
    size_t size = shared->outputs[i].count;
    shoal_dtype dtype = shared->outputs[i].dtype;
    for (size_t row = 0; row < count; row++) {
      const double* own = from + row * stride;
      if (dtype == SHOAL_FLOAT32) {
        ((float*)outputs[i])[row] = (float)*own;
      } else if (dtype == SHOAL_INT64) {
        ((int64_t*)outputs[i])[row] = *own != 0;
      } else if (size == 1) {
        ((double*)outputs[i])[row] = *own;
      } else {
        memcpy((double*)outputs[i] + row * size, own, size * sizeof *own);
      }
    }
    from += size;
  }
}
