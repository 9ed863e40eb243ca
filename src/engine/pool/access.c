// A pool's calls on the state itself: snapshots, named state, columns and frames.

#include <string.h>

#include "engine/pool/checks.h"

// Makes the pool's columns hold some envs' state, which a driver's otherwise do not.
static shoal_status save(shoal_pool* pool, shoal_selection envs, shoal_error* error) {
  return pool->backend->run(pool, &(shoal_pool_request){SHOAL_SAVE, envs}, error);
}

// Makes what has been changed there count.
static shoal_status load(shoal_pool* pool, shoal_selection envs, shoal_error* error) {
  return pool->backend->run(pool, &(shoal_pool_request){SHOAL_LOAD, envs}, error);
}

//------------------------------------------ snapshots --------------------------------------------

shoal_status shoal_pool_snapshot(shoal_pool* pool, shoal_array env_ids, uint8_t* out,
                                 shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_selection envs = {0};
  status = shoal_check_ids(pool, env_ids, &envs, error);
  if (!status) status = save(pool, envs, error);
  if (!status) shoal_snapshot_write(&pool->batch, pool->batch.state, envs, out);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_restore(shoal_pool* pool, shoal_bytes snapshot, shoal_array env_ids,
                                const shoal_timestep* out, shoal_error* error) {
  shoal_status status = shoal_pool_enter_to_replace(pool, !shoal_is_given(env_ids), error);
  if (status) return status;
  shoal_selection envs = {0};
  status = shoal_check_timestep(pool, out, false, error);
  if (!status) status = shoal_check_ids(pool, env_ids, &envs, error);
  if (!status) status = shoal_snapshot_read(&pool->batch, snapshot, pool->batch.state, envs, error);
  if (!status) {
    pool->num_overdue = 0;
    shoal_note_phases(pool, envs);
    status = pool->backend->run(pool, &(shoal_pool_request){SHOAL_RESUME, envs, out}, error);
  }
  shoal_pool_leave(pool);
  return status;
}

//----------------------------------------- named state -------------------------------------------

shoal_status shoal_pool_get(shoal_pool* pool, const shoal_named_field* field, shoal_array env_ids,
                            void* out, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_selection envs = {NULL, pool->batch.spec.num_envs};
  if (!field->spec.is_shared || shoal_is_given(env_ids))
    status = shoal_check_ids(pool, env_ids, &envs, error);
  if (!status && field->home == SHOAL_IN_ENV) status = shoal_check_started(pool, envs, NULL, error);
  if (!status && !field->spec.is_shared && !shoal_field_is_param(field))
    status = save(pool, envs, error);
  for (size_t row = 0; !status && row < envs.count; row++) {
    shoal_field_get(&pool->batch, pool->batch.workspaces, field, shoal_selected(envs, row),
                    (uint8_t*)out + row * shoal_array_bytes(&field->spec));
  }
  shoal_pool_leave(pool);
  return status;
}

// Selects the envs of a set, and says whether it changes only fields that they share. Workers never
// touch those, so then envs may be in flight.
static shoal_status check_assignment(shoal_pool* pool, const shoal_assignment* assignment,
                                     shoal_array env_ids, shoal_selection* envs, bool* is_shared,
                                     shoal_error* error) {
  bool has_param = false;
  bool has_own_field = false;
  size_t num_shared = 0;
  for (size_t i = 0; i < assignment->count; i++) {
    has_param |= shoal_field_is_param(assignment->fields[i]);
    has_own_field |= assignment->fields[i]->home == SHOAL_IN_ENV;
    if (!assignment->fields[i]->spec.is_shared) continue;
    num_shared++;
    if (!shoal_is_given(env_ids) || env_ids.rows >= pool->batch.spec.num_envs) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "the envs share %s, so set it without env_ids",
                      assignment->fields[i]->spec.name);
  }
  *envs = (shoal_selection){NULL, pool->batch.spec.num_envs};
  *is_shared = num_shared == assignment->count;
  if (*is_shared && !shoal_is_given(env_ids)) return SHOAL_OK;

  shoal_status status = has_param ? shoal_pool_settle(pool, error) : SHOAL_OK;
  if (!status) status = shoal_check_ids(pool, env_ids, envs, error);
  if (!status && has_own_field) status = shoal_check_started(pool, *envs, NULL, error);
  return status;
}

static shoal_status spread_params(shoal_batch* batch, const shoal_assignment* assignment,
                                  shoal_error* error) {
  for (size_t i = 0; i < assignment->count; i++) {
    const shoal_named_field* field = assignment->fields[i];
    if (!shoal_field_is_param(field) || shoal_batch_spread_param(batch, field)) continue;
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for %s", field->spec.name);
  }
  return SHOAL_OK;
}

shoal_status shoal_pool_set(shoal_pool* pool, const shoal_assignment* assignment,
                            shoal_array env_ids, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_batch* batch = &pool->batch;
  shoal_selection envs = {0};
  shoal_setter setter = {0};
  bool is_shared = false;
  status = check_assignment(pool, assignment, env_ids, &envs, &is_shared, error);
  if (!status && !is_shared) status = save(pool, envs, error);
  if (!status && !shoal_setter_open(&setter, batch, assignment)) {
    status = shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for one env's values");
  }
  for (size_t row = 0; !status && row < envs.count; row++) {
    status = shoal_setter_check(&setter, batch->workspaces, shoal_selected(envs, row), row, error);
  }

  if (!status) status = spread_params(batch, assignment, error);
  for (size_t row = 0; !status && row < envs.count; row++) {
    shoal_setter_apply(&setter, batch->workspaces, shoal_selected(envs, row), row);
  }
  shoal_setter_close(&setter);
  if (!status && !is_shared) status = load(pool, envs, error);
  shoal_pool_leave(pool);
  return status;
}

//-------------------------------------- columns and frames ---------------------------------------

// What `visit` does for each listed env, with that env's row of `array`.
typedef void visitor(const shoal_batch* batch, size_t column, size_t env, void* array, size_t row);

static shoal_status visit(shoal_pool* pool, visitor* each, bool is_change, size_t column,
                          shoal_array env_ids, void* array, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_selection envs = {0};
  status = shoal_check_ids(pool, env_ids, &envs, error);
  bool is_envs_own =
      column < pool->batch.descriptor.num_env_columns;  // the engine's are valid before a reset
  if (!status && is_envs_own) status = shoal_check_started(pool, envs, NULL, error);
  bool is_phase = pool->batch.state[column] == pool->batch.phase;  // which every pool has at hand
  if (!status && !is_phase) status = save(pool, envs, error);
  for (size_t row = 0; !status && row < envs.count; row++) {
    each(&pool->batch, column, shoal_selected(envs, row), array, row);
  }
  if (!status && is_change) status = load(pool, envs, error);
  shoal_pool_leave(pool);
  return status;
}

static void read_row(const shoal_batch* batch, size_t column, size_t env, void* array, size_t row) {
  size_t bytes = batch->column_bytes[column];
  const uint8_t* own = (uint8_t*)batch->state[column] + env * batch->column_strides[column];
  memcpy((uint8_t*)array + row * bytes, own, bytes);
}

static void write_row(const shoal_batch* batch, size_t column, size_t env, void* array,
                      size_t row) {
  size_t bytes = batch->column_bytes[column];
  memcpy((uint8_t*)batch->state[column] + env * bytes, (uint8_t*)array + row * bytes, bytes);
}

static void render_row(const shoal_batch* batch, size_t unused, size_t env, void* array,
                       size_t row) {
  (void)unused;
  uint8_t* frame = (uint8_t*)array + row * shoal_array_bytes(&batch->descriptor.frame);
  batch->env->render(&batch->workspaces[0].data, env, frame);
}

shoal_status shoal_pool_read_column(shoal_pool* pool, size_t column, shoal_array env_ids, void* out,
                                    shoal_error* error) {
  return visit(pool, read_row, false, column, env_ids, out, error);
}

shoal_status shoal_pool_write_column(shoal_pool* pool, size_t column, const void* rows,
                                     shoal_error* error) {
  if (column >= pool->batch.descriptor.num_env_columns) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the engine's own columns cannot be written");
  }
  return visit(pool, write_row, true, column, (shoal_array){0}, (void*)rows, error);
}

shoal_status shoal_pool_render(shoal_pool* pool, shoal_array env_ids, uint8_t* out,
                               shoal_error* error) {
  if (!pool->batch.env->render || !pool->batch.descriptor.frame.name) {
    return shoal_fail(error, SHOAL_BAD_STATE, "this env draws no frames of its own");
  }
  return visit(pool, render_row, false, 0, env_ids, out, error);
}
