#include "engine/step/batch.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/crc.h"
#include "base/system.h"
#include "engine/model/array_params.h"
#include "engine/model/array_spec.h"
#include "engine/model/declaration.h"
#include "engine/model/options.h"
#include "engine/step/fields.h"
#include "engine/step/wrapped.h"
#include "engine/wrappers/wrappers.h"
#include "envs/catalog.h"

enum {
  COSTLY_NANOS = 50000,  // the cost of a step, for an env that declares none
  STAGING_BYTES = 16384,
  BYTES_PER_NANO = 16,  // roughly, when writing outputs
  NANOS_PER_DRAWN_BYTE = 2,
};

// Picks the instruction set and the env, with its name and its default time limit.
static shoal_status choose_env(shoal_batch* batch, const shoal_pool_desc* desc,
                               shoal_error* error) {
  static const shoal_casts* const casts[] = SHOAL_VARIANTS(shoal_casts);
  static const shoal_episodes* const episodes[] = SHOAL_VARIANTS(shoal_episodes);
  static const shoal_wrapped* const wrapped[] = SHOAL_VARIANTS(shoal_wrapped);
  shoal_isa isa = SHOAL_BASELINE;
  shoal_status status = shoal_isa_choose(&isa, error);
  if (status) return status;
  batch->spec.isa = shoal_isa_name(isa);
  batch->casts = casts[isa];
  batch->episodes = episodes[isa];
  batch->wrapped = wrapped[isa];

  if (!desc->id == !desc->env) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a pool needs either an id or an env");
  }
  if (desc->env) {
    batch->env = desc->env;
    (void)snprintf(batch->name, sizeof batch->name, "%s", desc->env->name ? desc->env->name : "");
    int32_t limit = desc->env->max_episode_steps;
    batch->spec.max_episode_steps = limit ? limit : INT32_MAX;
    return shoal_check_env(desc->env, error);
  }
  const shoal_catalog_entry* entry = shoal_catalog_find(desc->id, error);
  if (!entry) return SHOAL_BAD_VALUE;
  const shoal_preset* preset = NULL;
  status = shoal_catalog_find_preset(entry, desc, &preset, error);
  int32_t limit = preset ? preset->max_episode_steps : entry->listing.max_episode_steps;
  batch->env = preset ? preset->env : shoal_catalog_variant(entry, isa);
  batch->spec.max_episode_steps = limit ? limit : INT32_MAX;
  bool is_own = !preset || preset->env == shoal_catalog_variant(entry, isa);
  batch->has_preset = !is_own;
  (void)snprintf(batch->name, sizeof batch->name, is_own ? "%s" : "%s (%s)", desc->id,
                 is_own ? "" : preset->name);
  return status;
}

// Resolves the options. What the caller gives overrides what the id implies, which overrides the
// env's defaults. Array params must wait until the env has opened.
static shoal_status choose_options(shoal_batch* batch, const shoal_pool_desc* desc,
                                   shoal_error* error) {
  const shoal_option_spec* declared = batch->env->options;
  shoal_options_preset(batch->env->reset_options, batch->default_reset_options);
  shoal_options_preset(declared, batch->options);
  const shoal_catalog_entry* entry = desc->id ? shoal_catalog_find(desc->id, NULL) : NULL;
  size_t num_implied = shoal_catalog_count_implied(entry);
  if (entry && batch->has_preset) num_implied -= entry->num_hidden_from_presets;
  shoal_status status = shoal_options_apply("option", declared, entry ? entry->implied : NULL,
                                            num_implied, batch->options, error);
  if (desc->num_options && !desc->options)
    return shoal_fail(error, SHOAL_BAD_VALUE, "the options are NULL");
  for (size_t g = 0; !status && g < desc->num_options; g++) {
    if (shoal_is_array_param(batch->env, desc->options[g].name)) continue;
    status = shoal_options_apply("option", declared, &desc->options[g], 1, batch->options, error);
  }
  return status;
}

// Returns a hash of the text options that the caller gave, or 0 if there are none. It stands in for
// a model hash, as nothing else tells two such models apart.
static uint64_t hash_texts(const shoal_batch* batch, const shoal_pool_desc* desc) {
  uint64_t hash = 0;
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) {
    const char* text = batch->env->options[i].is_text ? batch->options[i].text : NULL;
    for (size_t g = 0; text && g < desc->num_options; g++) {
      if (desc->options[g].text != text) continue;
      hash = (uint64_t)1 << 32 | shoal_crc32((uint32_t)(hash + i), text, strlen(text) + 1);
    }
  }
  return hash;
}

// Replaces each text that names a file by the path at which the caller has that file now.
static void use_paths(shoal_batch* batch, const shoal_pool_desc* desc) {
  for (size_t g = 0; desc->paths_ && g < desc->num_options; g++) {
    for (size_t i = 0; desc->paths_[g] && i < SHOAL_MAX_FIELDS && batch->options[i].name; i++) {
      shoal_option* option = &batch->options[i];
      if (strcmp(option->name, desc->options[g].name) == 0) option->text = desc->paths_[g];
    }
  }
}

static shoal_status check_size(const char* name, int64_t value, int64_t most, shoal_error* error) {
  if (value >= 0 && value <= most) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s must be from 1 to %" PRId64 ", not %" PRId64, name,
                    most, value);
}

static shoal_status choose_sizes(shoal_pool_spec* spec, const shoal_pool_desc* desc,
                                 shoal_error* error) {
  int64_t num_envs = desc->num_envs ? desc->num_envs : 1;
  int64_t limit = desc->max_episode_steps;
  if (limit == SHOAL_NO_TIME_LIMIT) limit = INT32_MAX;
  if (check_size("num_envs", num_envs, SHOAL_MAX_ENVS, error) ||
      check_size("batch_size", desc->batch_size, num_envs, error) ||
      check_size("num_threads", desc->num_threads, SHOAL_MAX_THREADS, error) ||
      check_size("max_episode_steps", limit, INT32_MAX, error)) {
    return SHOAL_BAD_VALUE;
  }
  if ((unsigned)desc->autoreset > SHOAL_DISABLED) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%d is not an autoreset mode", (int)desc->autoreset);
  }

  int64_t threads = desc->num_threads ? desc->num_threads : shoal_system_limits().cores;
  if (threads > SHOAL_MAX_THREADS) threads = SHOAL_MAX_THREADS;
  spec->num_envs = (size_t)num_envs;
  spec->batch_size = (size_t)(desc->batch_size ? desc->batch_size : num_envs);
  spec->num_threads = (int)(threads < num_envs ? threads : num_envs);
  spec->autoreset = desc->autoreset;
  if (limit) spec->max_episode_steps = (int32_t)limit;
  return SHOAL_OK;
}

// Checks that each list of params has a value per env, and notes whether any param differs from its
// default.
static shoal_status check_params(shoal_batch* batch, shoal_error* error) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) {
    const shoal_option_spec* spec = &batch->env->options[i];
    const shoal_option* option = &batch->options[i];
    batch->has_params |= spec->is_param && !shoal_option_is_preset(spec, option);
    if (option->list && batch->is_pure) {
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "option %s must be one number here; give each env its own in step's params",
                        spec->name);
    }
    if (option->list && option->length != batch->spec.num_envs) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "option %s has %zu values for %zu envs", spec->name,
                        option->length, batch->spec.num_envs);
    }
  }
  return SHOAL_OK;
}

// Returns the finite values between two ends that an env declares. Two zeros stand for no ends.
static shoal_param_range finite_range(double low, double high) {
  if (low == 0 && high == 0) return (shoal_param_range){-DBL_MAX, DBL_MAX};
  return (shoal_param_range){fmax(low, -DBL_MAX), fmin(high, DBL_MAX)};
}

// Notes the range of each param, for pure calls, and checks for each env that no param exceeds one
// that bounds it.
static shoal_status check_param_ranges(shoal_batch* batch, shoal_error* error) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) {
    const shoal_option_spec* spec = &batch->env->options[i];
    batch->param_ranges[i] = finite_range(spec->low, spec->high);
    batch->param_ranges[i].whole = spec->whole;
    batch->param_ranges[i].at_most = spec->at_most_;
    if (!spec->at_most_) continue;

    const shoal_option* lower = &batch->options[i];
    const shoal_option* upper = &batch->options[spec->at_most_ - 1];
    size_t rows = lower->list || upper->list ? batch->spec.num_envs : 1;
    for (size_t row = 0; row < rows; row++) {
      double low = lower->list ? lower->list[row] : lower->number;
      double high = upper->list ? upper->list[row] : upper->number;
      if (low <= high) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE, "option %s (%g) is above %s (%g)", lower->name, low,
                        upper->name, high);
    }
  }
  return SHOAL_OK;
}

// Takes the array params that the caller gave, and notes the range of each, for pure calls.
static shoal_status choose_arrays(shoal_batch* batch, const shoal_pool_desc* desc,
                                  shoal_error* error) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  size_t num_envs = batch->is_pure ? 0 : batch->spec.num_envs;
  shoal_status status =
      shoal_array_params_open(batch->env, descriptor, desc, num_envs, batch->arrays, error);
  for (size_t i = 0; i < descriptor->num_array_params; i++) {
    const double* range = descriptor->array_params[i].range;
    batch->array_ranges[i] = finite_range(range[0], range[1]);
    batch->has_arrays |= batch->arrays[i].values != NULL;
  }
  batch->has_params |= batch->has_arrays;
  return status;
}

// Copies the params that were given as lists, which the caller owns.
static shoal_status copy_params(shoal_batch* batch, shoal_error* error) {
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) {
    shoal_option* option = &batch->options[i];
    if (!option->list) continue;
    batch->params[i] = malloc(option->length * sizeof(double));
    if (!batch->params[i]) {
      return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for option %s", option->name);
    }
    memcpy(batch->params[i], option->list, option->length * sizeof(double));
    option->list = NULL;
  }
  return SHOAL_OK;
}

// Fills the timestep table and the action that the env gets, and plans any wrappers between them.
static shoal_status wrap(shoal_batch* batch, const shoal_pool_desc* desc, shoal_error* error) {
  shoal_timestep_table_open(&batch->table, &batch->descriptor);
  batch->cast_action = batch->descriptor.action;
  if (batch->env->takes_doubles_) {
    batch->cast_action.dtype = SHOAL_FLOAT64;
    batch->cast_action.choices = 0;  // any that it has are in `each_choices`, as if it were packed
  }
  if (!desc->num_wrapper_options_) return SHOAL_OK;
  shoal_wrapped_env env = {&batch->descriptor, &batch->table, &batch->cast_action,
                           batch->spec.max_episode_steps, batch->env};
  shoal_plan* plan = NULL;
  shoal_status status =
      shoal_plan_wrappers(desc->wrappers_, desc->num_wrapper_options_, env, &plan, error);
  batch->plan = plan;
  return status;
}

static size_t count_options(const shoal_option options[SHOAL_MAX_FIELDS]) {
  size_t count = 0;
  while (count < SHOAL_MAX_FIELDS && options[count].name) count++;
  return count;
}

// Works out from the descriptor, once, the sizes and the costs that stepping needs.
static void measure(shoal_batch* batch) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  batch->spec.num_columns = descriptor->num_env_columns;
  batch->spec.num_outputs = descriptor->num_outputs;
  batch->action_elements = shoal_array_elements(&descriptor->action);
  batch->action_bytes = shoal_array_bytes(&batch->cast_action);
  batch->num_rewards = shoal_array_elements(&batch->table.step_columns[SHOAL_REWARD]);
  for (size_t i = 0; i < descriptor->num_columns; i++) {
    batch->column_bytes[i] = shoal_array_bytes(&descriptor->columns[i]);
    bool has_one_row = descriptor->columns[i].is_shared && !batch->is_pure;
    batch->column_strides[i] = has_one_row ? 0 : batch->column_bytes[i];
  }
  batch->num_options = count_options(batch->options);
  batch->num_reset_options = count_options(batch->default_reset_options);

  size_t row_bytes = 0;
  bool is_wide = false;
  for (size_t i = 0; i < descriptor->num_outputs; i++) {
    const shoal_array_spec* output = &descriptor->outputs[i];
    batch->output_bytes[i] = shoal_array_bytes(output);
    row_bytes += batch->output_bytes[i];
    is_wide |= shoal_dtype_narrowed(output->dtype) != output->dtype;
  }
  batch->all_output_bytes = row_bytes;
  batch->staging_rows = is_wide && row_bytes && !batch->plan ? STAGING_BYTES / row_bytes + 1 : 0;
  batch->spec.step_nanos = descriptor->step_nanos > 0 ? descriptor->step_nanos : COSTLY_NANOS;
  batch->report_nanos = fmin(batch->spec.step_nanos, (double)row_bytes / BYTES_PER_NANO);
  if (!batch->plan) return;
  double stage_nanos = (double)batch->plan->slot_room / BYTES_PER_NANO;
  size_t drawn_bytes = batch->plan->num_drawn * shoal_array_bytes(&descriptor->frame);
  batch->draw_nanos = (double)drawn_bytes * NANOS_PER_DRAWN_BYTE;
  batch->spec.step_nanos =
      batch->spec.step_nanos * (double)batch->plan->substeps + stage_nanos + batch->draw_nanos;
  batch->report_nanos = stage_nanos;
}

shoal_status shoal_batch_open(shoal_batch* batch, const shoal_pool_desc* desc, shoal_error* error) {
  shoal_status status = choose_env(batch, desc, error);
  if (!status) status = choose_sizes(&batch->spec, desc, error);
  if (!status) status = choose_options(batch, desc, error);
  if (!status) status = check_params(batch, error);
  if (!status) status = check_param_ranges(batch, error);
  if (status) return status;

  const shoal_env* env = batch->env;
  shoal_layout* layout = &batch->spec.layout;
  *layout = env->layout;
  uint64_t text_hash = hash_texts(batch, desc);
  shoal_descriptor_save_options(&batch->descriptor, env, batch->options, desc->id != NULL);
  use_paths(batch, desc);
  batch->model = (void*)env->host_;
  if (env->open) status = env->open(batch->options, layout, &batch->model, error);
  if (!layout->model_hash) layout->model_hash = text_hash;
  if (layout->time_limit_ && !desc->max_episode_steps) {
    batch->spec.max_episode_steps = (int32_t)layout->time_limit_;
  }
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++)
    batch->options[i].text = NULL;  // the caller owns it
  if (!status) status = shoal_descriptor_open(&batch->descriptor, env, layout, error);
  if (!status) status = choose_arrays(batch, desc, error);
  if (!status) status = copy_params(batch, error);
  if (!status) status = wrap(batch, desc, error);
  if (!status) measure(batch);
  return status ? status : shoal_fields_open(batch, error);
}

void shoal_batch_place(shoal_batch* batch, shoal_arena* by_env, shoal_arena* arena) {
  size_t rows = batch->spec.num_envs;
  for (size_t i = 0; i < batch->descriptor.num_columns; i++) {
    batch->state[i] =
        shoal_arena_take(by_env, batch->column_strides[i] ? rows : 1, batch->column_bytes[i]);
  }
  uint8_t* actions = shoal_arena_take(by_env, rows, batch->action_bytes);
  uint8_t* was_float32 = shoal_arena_take(by_env, rows, batch->env->takes_doubles_);
  uint8_t* faults = shoal_arena_take(by_env, rows, sizeof *faults);
  batch->phase = batch->state[batch->descriptor.num_env_columns + SHOAL_PHASE];

  batch->workspaces = shoal_workspaces_place(batch, arena);
  for (int thread_index = 0; batch->workspaces && thread_index <= batch->spec.num_threads;
       thread_index++) {
    shoal_workspace* workspace = &batch->workspaces[thread_index];
    shoal_workspace_bind(batch, workspace, batch->state, 0);
    workspace->actions = actions;
    workspace->was_float32 = was_float32;
    workspace->faults = faults;
  }
}

shoal_data shoal_batch_data(const shoal_batch* batch) {
  shoal_data data = {batch->options,
                     batch->model,
                     .has_params = batch->has_params,
                     .array_params_ = batch->has_arrays ? batch->arrays : NULL,
                     .limits_ = batch->limits,
                     .limit_ = batch->spec.max_episode_steps};
  memcpy(data.params, batch->params, sizeof data.params);
  return data;
}

// Returns a new array with a copy of `row` for each env, or NULL for lack of memory.
static void* repeat_row(const shoal_batch* batch, const void* row, size_t bytes) {
  uint8_t* rows = calloc(batch->spec.num_envs, bytes);
  for (size_t i = 0; rows && i < batch->spec.num_envs; i++) memcpy(rows + i * bytes, row, bytes);
  return rows;
}

static bool spread_array_param(shoal_batch* batch, const shoal_named_field* param) {
  shoal_array_param_* array = &batch->arrays[param->index];
  size_t elements = shoal_array_elements(&param->spec);
  if (array->stride || !elements) return true;
  double* rows = array->values ? repeat_row(batch, array->values, elements * sizeof *rows)
                               : calloc(batch->spec.num_envs, elements * sizeof *rows);
  if (!rows) return false;
  for (size_t i = 0; !array->values && i < batch->spec.num_envs; i++) rows[i * elements] = NAN;
  free((void*)array->values);
  *array = (shoal_array_param_){rows, elements};
  batch->has_arrays = batch->has_params = true;
  return true;
}

bool shoal_batch_spread_param(shoal_batch* batch, const shoal_named_field* param) {
  bool is_spread = false;
  if (param->home == SHOAL_IN_ARRAY_PARAM) {
    is_spread = spread_array_param(batch, param);
  } else if (param->home == SHOAL_IN_LIMIT) {
    const int32_t* limit = &batch->spec.max_episode_steps;
    if (!batch->limits) batch->limits = repeat_row(batch, limit, sizeof *limit);
    is_spread = batch->limits;
  } else {
    double** column = &batch->params[param->index];
    if (!*column) *column = repeat_row(batch, &batch->options[param->index].number, sizeof(double));
    is_spread = *column;
    batch->has_params |= is_spread;
    shoal_saved_option* saved = &batch->descriptor.saved_options[param->index];
    saved->number = saved->second = NAN;
  }
  shoal_workspaces_load_params(batch);
  return is_spread;
}

void shoal_batch_close(shoal_batch* batch) {
  if (batch->workspaces) shoal_workspaces_close(batch, batch->workspaces);
  if (batch->model && batch->env->close) batch->env->close(batch->model);
  shoal_array_params_close(batch->arrays);
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) free(batch->params[i]);
  free(batch->limits);
  shoal_descriptor_close(&batch->descriptor);
  batch->workspaces = NULL;
  batch->model = NULL;
}

void shoal_batch_destroy(shoal_batch* batch) {
  free(batch->fields);
  free(batch->field_names);
  shoal_plan_free((shoal_plan*)batch->plan);
}
