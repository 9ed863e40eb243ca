#include "engine/pool/checks.h"

#include <inttypes.h>
#include <string.h>

#include "engine/model/array_spec.h"
#include "engine/model/options.h"

enum { VALUE_TEXT = 32 };

// Finds the first element that `field` refuses, and formats it as `text`. Returns its index, or 0
// and "?" if another thread has changed the array meanwhile.
static size_t find_bad_value(const shoal_casts* casts, shoal_array array, size_t count,
                             const shoal_array_spec* field, char text[VALUE_TEXT]) {
  for (size_t i = 0; i < count; i++) {
    const void* element = (const uint8_t*)array.data + i * shoal_dtype_size(array.dtype);
    union {
      int32_t as_int32;
      float as_float32;
      double as_float64;
    } value;
    shoal_array_spec one = {NULL, field->dtype, .choices = field->choices};
    if (field->each_choices) one.each_choices = field->each_choices + i;  // the array is one row
    if (field->starts) one.starts = field->starts + i;
    if (casts->checked(element, array.dtype, 1, &one, &value)) continue;

    if (array.dtype == SHOAL_INT64) {
      (void)snprintf(text, VALUE_TEXT, "%" PRId64, *(const int64_t*)element);
    } else {
      casts->checked(element, array.dtype, 1, &(shoal_array_spec){.dtype = SHOAL_FLOAT64}, &value);
      int digits = array.dtype == SHOAL_FLOAT32 ? 9 : 17;
      (void)snprintf(text, VALUE_TEXT, "%.*g", digits, value.as_float64);
    }
    return i;
  }
  (void)snprintf(text, VALUE_TEXT, "?");
  return 0;
}

static shoal_status check_array(const char* name, shoal_array array, shoal_error* error) {
  size_t size = shoal_dtype_size(array.dtype);
  if (size && (array.data || !array.rows) && (uintptr_t)array.data % size == 0) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s needs a dtype and aligned data", name);
}

shoal_status shoal_check_timestep(const shoal_pool* pool, const shoal_timestep* out,
                                  bool with_flags, shoal_error* error) {
  if (!out || !out->outputs || (with_flags && (!out->terminated || !out->truncated))) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the timestep needs its outputs%s",
                      with_flags ? " and both flags" : "");
  }
  const shoal_timestep_table* table = &pool->batch.table;
  for (size_t i = 0; i < table->num_outputs; i++) {
    if (out->outputs[i] && (!out->final_outputs || out->final_outputs[i])) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "the timestep has no array for '%s'",
                      table->outputs[i].name);
  }
  if (out->final_outputs && pool->batch.spec.autoreset != SHOAL_SAME_STEP) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "only same-step mode has final outputs");
  }
  return SHOAL_OK;
}

//--------------------------------------------- ids -----------------------------------------------

// Checks that env ids are integers in range, and copies them into `pool->ids`.
static shoal_status copy_ids(shoal_pool* pool, shoal_array env_ids, shoal_error* error) {
  size_t num_envs = pool->batch.spec.num_envs;
  if (env_ids.dtype < SHOAL_INT8 || env_ids.dtype > SHOAL_UINT64) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "env_id must hold integers, not %s",
                      shoal_dtype_name(env_ids.dtype));
  }
  if (check_array("env_id", env_ids, error)) return SHOAL_BAD_VALUE;
  if (env_ids.rows > num_envs) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "env_id lists %zu envs, but the pool has only %zu",
                      env_ids.rows, num_envs);
  }

  const shoal_casts* casts = pool->batch.casts;
  shoal_array_spec id_field = {.dtype = SHOAL_INT32, .choices = (int32_t)num_envs};
  if (casts->checked(env_ids.data, env_ids.dtype, env_ids.rows, &id_field, pool->ids)) {
    return SHOAL_OK;
  }
  char value[VALUE_TEXT];
  find_bad_value(casts, env_ids, env_ids.rows, &id_field, value);
  return shoal_fail(error, SHOAL_BAD_VALUE, "env_id %s is out of range: the ids are 0 to %zu",
                    value, num_envs - 1);
}

shoal_status shoal_check_ids(shoal_pool* pool, shoal_array env_ids, shoal_selection* envs,
                             shoal_error* error) {
  *envs = (shoal_selection){NULL, pool->batch.spec.num_envs};
  if (shoal_is_given(env_ids)) {
    if (copy_ids(pool, env_ids, error)) return SHOAL_BAD_VALUE;
    *envs = (shoal_selection){pool->ids, env_ids.rows};
  } else if (!pool->num_in_flight) {
    return SHOAL_OK;
  }

  // marking each env as in flight, for a moment, also detects repeats
  uint8_t* marks = pool->is_in_flight;
  size_t row = 0;
  for (; row < envs->count && !marks[shoal_selected(*envs, row)]; row++) {
    marks[shoal_selected(*envs, row)] = 1;
  }
  for (size_t i = 0; i < row; i++) marks[shoal_selected(*envs, i)] = 0;
  if (row == envs->count) return SHOAL_OK;

  size_t env = shoal_selected(*envs, row);
  if (!marks[env]) return shoal_fail(error, SHOAL_BAD_VALUE, "env_id %zu is repeated", env);
  return shoal_fail(error, SHOAL_BAD_STATE, "env %zu is already in flight; recv it first", env);
}

//------------------------------------------- phases ----------------------------------------------

// Returns the first row whose env is in `phase`, or the number of rows.
static size_t find_phase(const shoal_pool* pool, shoal_selection envs, const uint8_t* except,
                         shoal_phase phase) {
  const uint8_t* phases = pool->batch.phase;
  if (!envs.ids && !except) {
    const uint8_t* found = memchr(phases, (int)phase, envs.count);
    return found ? (size_t)(found - phases) : envs.count;
  }
  size_t row = 0;
  while (row < envs.count &&
         (phases[shoal_selected(envs, row)] != phase || (except && except[row]))) {
    row++;
  }
  return row;
}

shoal_status shoal_check_started(shoal_pool* pool, shoal_selection envs, const uint8_t* except,
                                 shoal_error* error) {
  if (pool->all_started) return SHOAL_OK;
  size_t row = find_phase(pool, envs, except, SHOAL_UNSTARTED);
  if (row == envs.count) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "env %zu has never been reset, or a call on it was interrupted; reset it first",
                    shoal_selected(envs, row));
}

void shoal_note_phases(shoal_pool* pool, shoal_selection envs) {
  bool is_all_known = pool->all_started || envs.count == pool->batch.spec.num_envs;
  pool->all_started = is_all_known && find_phase(pool, envs, NULL, SHOAL_UNSTARTED) == envs.count;
}

void shoal_end_unstarted(shoal_pool* pool, shoal_selection envs) {
  for (size_t row = 0; row < envs.count; row++) {
    uint8_t* phase = &pool->batch.phase[shoal_selected(envs, row)];
    if (*phase == SHOAL_UNSTARTED) *phase = SHOAL_ENDED;
  }
  shoal_note_phases(pool, envs);
}

static shoal_status check_running(const shoal_pool* pool, shoal_selection envs,
                                  shoal_error* error) {
  if (pool->batch.spec.autoreset != SHOAL_DISABLED) return SHOAL_OK;
  size_t row = find_phase(pool, envs, NULL, SHOAL_ENDED);
  if (row == envs.count) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "env %zu has finished its episode and autoreset is disabled; reset it first",
                    shoal_selected(envs, row));
}

//-------------------------------------------- calls ----------------------------------------------

static shoal_status store_actions(shoal_pool* pool, shoal_selection envs, shoal_array actions,
                                  shoal_error* error) {
  if (shoal_pass_actions(pool, envs, actions)) return SHOAL_OK;

  const shoal_batch* batch = &pool->batch;
  const shoal_array_spec* field = &batch->cast_action;
  size_t row = 0;
  while (!batch->workspaces->faults[shoal_selected(envs, row)]) row++;
  size_t env = shoal_selected(envs, row);
  size_t row_bytes = batch->action_elements * shoal_dtype_size(actions.dtype);
  actions.data = (const uint8_t*)actions.data + row * row_bytes;
  char value[VALUE_TEXT];
  size_t element = find_bad_value(batch->casts, actions, batch->action_elements, field, value);
  int32_t choices = field->each_choices ? field->each_choices[element] : field->choices;
  if (!choices) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the action for env %zu has a NaN", env);
  }
  char part[2 * VALUE_TEXT] = "";
  if (batch->action_elements > 1) (void)snprintf(part, sizeof part, "element %zu of ", element);
  double start = shoal_array_start(field, element);
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "%sthe action for env %zu is %s, but must be a whole number from %.0f to %.0f",
                    part, env, value, start, start + choices - 1);
}

// With autoreset disabled, gives a fault to each selected env whose episode has ended, and fails if
// there is any.
static shoal_status mark_finished(shoal_pool* pool, shoal_selection envs, shoal_error* error) {
  shoal_status status = check_running(pool, envs, error);
  for (size_t row = 0; status && row < envs.count; row++) {
    size_t env = shoal_selected(envs, row);
    if (pool->batch.phase[env] == SHOAL_ENDED) pool->batch.workspaces->faults[env] = SHOAL_FINISHED;
  }
  return status;
}

shoal_status shoal_check_step(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                              shoal_call_flags flags, shoal_selection* envs, shoal_error* error) {
  shoal_status status = shoal_check_ids(pool, env_ids, envs, error);
  if (!status) status = shoal_check_started(pool, *envs, NULL, error);
  if (!status) status = check_array("actions", actions, error);
  if (status) return status;
  if (actions.rows != envs->count) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "there are %zu actions for %zu envs", actions.rows,
                      envs->count);
  }

  shoal_status of_actions = store_actions(pool, *envs, actions, error);
  if (!flags.runs_past_ends) status = mark_finished(pool, *envs, error);
  if (!status) status = of_actions;
  if (status && flags.is_lenient) shoal_pool_defer(pool, status, error);
  return flags.is_lenient ? SHOAL_OK : status;
}

shoal_status shoal_check_reset(const shoal_pool* pool, const shoal_reset_desc* desc,
                               shoal_option options[SHOAL_MAX_FIELDS], shoal_error* error) {
  if (desc->seed && desc->seeds) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a reset takes seed or seeds, not both");
  }
  uint64_t last_env = pool->batch.spec.num_envs - 1;
  if (desc->seed && desc->seed->high == UINT64_MAX && desc->seed->low > UINT64_MAX - last_env) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the last env's seed would be 2**128 or more");
  }
  return shoal_options_for_reset(pool->batch.env, desc->options, desc->num_options, options, error);
}
