#include "engine/step/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/suggest.h"
#include "engine/step/drawing.h"

//------------------------------------------- listing ---------------------------------------------

static void add_field(shoal_batch* batch, shoal_array_spec spec, shoal_field_home home,
                      size_t index) {
  batch->fields[batch->num_fields++] = (shoal_named_field){spec, home, index};
}

static void list_params(shoal_batch* batch) {
  for (size_t i = 0; i < batch->num_options; i++) {
    const shoal_option_spec* option = &batch->env->options[i];
    shoal_array_spec spec = {option->name, SHOAL_FLOAT64, .range = {option->low, option->high}};
    if (option->is_param) add_field(batch, spec, SHOAL_IN_PARAM, i);
  }
  for (size_t i = 0; batch->env->get_array_param_ && i < batch->descriptor.num_array_params; i++) {
    add_field(batch, batch->descriptor.array_params[i], SHOAL_IN_ARRAY_PARAM, i);
  }
  add_field(batch, (shoal_array_spec){"max_episode_steps", SHOAL_INT32}, SHOAL_IN_LIMIT, 0);
}

// Checks that the env's fields have names of their own. A released env has none, but may have a
// param with any name, which then hides the engine's field.
static shoal_status check_names(const shoal_batch* batch, shoal_error* error) {
  for (size_t i = 0; i < batch->descriptor.num_fields; i++) {
    const char* name = batch->fields[i].spec.name;
    for (size_t other = i + 1; other < batch->num_fields; other++) {
      if (strcmp(name, batch->fields[other].spec.name) != 0) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "the env's field '%s' has the name of a param or of another field", name);
    }
  }
  return SHOAL_OK;
}

// Copies the names of the env's fields, which its model may hold. Callers look them up even after
// that is closed.
static shoal_status copy_names(shoal_batch* batch, shoal_error* error) {
  size_t count = batch->descriptor.num_fields;
  size_t bytes = 1;
  for (size_t i = 0; i < count; i++) bytes += strlen(batch->fields[i].spec.name) + 1;
  char* next = batch->field_names = malloc(bytes);
  if (!next) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  for (shoal_named_field* field = batch->fields; field < batch->fields + count; field++) {
    size_t size = strlen(field->spec.name) + 1;
    field->spec.name = memcpy(next, field->spec.name, size);
    next += size;
  }
  return SHOAL_OK;
}

shoal_status shoal_fields_open(shoal_batch* batch, shoal_error* error) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  batch->fields = calloc(SHOAL_MAX_NAMED_FIELDS, sizeof *batch->fields);
  if (!batch->fields) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for an env");
  for (size_t i = 0; i < descriptor->num_fields; i++) {
    add_field(batch, descriptor->fields[i], SHOAL_IN_ENV, i);
  }
  shoal_array_spec stream = descriptor->columns[descriptor->num_env_columns + SHOAL_RANDOM];
  stream.name = "_np_random";
  add_field(batch, stream, SHOAL_IN_STREAM, 0);
  size_t first = shoal_first_wrapper_column(descriptor);
  for (size_t i = first; i < descriptor->num_columns; i++) {
    shoal_array_spec column = descriptor->columns[i];
    column.name = column.field_name;
    if (column.name) add_field(batch, column, SHOAL_IN_COLUMN, i - first);
  }
  if (!batch->is_pure) list_params(batch);
  return check_names(batch, error) ? SHOAL_BAD_VALUE : copy_names(batch, error);
}

static const char* name_at(const void* list, size_t index) {
  const shoal_batch* batch = list;
  return index < batch->num_fields ? batch->fields[index].spec.name : NULL;
}

const shoal_named_field* shoal_field_find(const shoal_batch* batch, const char* name,
                                          shoal_error* error) {
  for (size_t i = 0; i < batch->num_fields; i++) {
    if (strcmp(batch->fields[i].spec.name, name) == 0) return &batch->fields[i];
  }
  shoal_fail_unknown(error, "field", name, name_at, batch);
  return NULL;
}

//------------------------------------------- getting ---------------------------------------------

// Returns where an env's value lies, if it is kept as it is, or else NULL.
static void* locate(const shoal_batch* batch, const shoal_workspace* workspace,
                    const shoal_named_field* field, size_t env) {
  size_t index = field->index;
  switch (field->home) {
    case SHOAL_IN_ENV:
      return (uint8_t*)workspace->data.state[0] + env * batch->column_bytes[0] +
             field->spec.member_offset;
    case SHOAL_IN_STREAM: return shoal_np_random(batch, workspace, env);
    case SHOAL_IN_COLUMN: return shoal_wrapper_row(batch, workspace, index, env);
    case SHOAL_IN_PARAM: return batch->params[index] ? batch->params[index] + env : NULL;
    case SHOAL_IN_ARRAY_PARAM: {
      shoal_array_param_ array = batch->arrays[index];
      return array.values ? (double*)array.values + env * array.stride : NULL;
    }
    default: return batch->limits ? batch->limits + env : NULL;
  }
}

void* shoal_param_column(const shoal_batch* batch, const shoal_named_field* param) {
  bool is_one_for_all = param->home == SHOAL_IN_ARRAY_PARAM && !batch->arrays[param->index].stride;
  return is_one_for_all ? NULL : locate(batch, batch->workspaces, param, 0);
}

static double param_of(const shoal_batch* batch, size_t option, size_t env) {
  return batch->params[option] ? batch->params[option][env] : batch->options[option].number;
}

void shoal_field_get(const shoal_batch* batch, const shoal_workspace* workspace,
                     const shoal_named_field* field, size_t env, void* value) {
  size_t bytes = shoal_array_bytes(&field->spec);
  if (!bytes) return;
  if (field->home == SHOAL_IN_ENV && batch->env->get) {
    batch->env->get(&workspace->data, env, field->index, value);
    return;
  }
  const void* kept = locate(batch, workspace, field, env);
  if (field->home == SHOAL_IN_ARRAY_PARAM && (!kept || isnan(*(const double*)kept))) {
    batch->env->get_array_param_(&workspace->data, env, field->index, value);
  } else if (field->home == SHOAL_IN_PARAM) {
    *(double*)value = param_of(batch, field->index, env);
  } else {
    memcpy(value, kept ? kept : &batch->spec.max_episode_steps, bytes);
  }
}

//------------------------------------------- checking --------------------------------------------

// Returns one row of an assignment's values for its field number `item`.
static const void* given_row(const shoal_assignment* assignment, size_t item, size_t row) {
  shoal_array values = assignment->values[item];
  size_t elements = shoal_array_elements(&assignment->fields[item]->spec);
  return (const uint8_t*)values.data + row * elements * shoal_dtype_size(values.dtype);
}

// Converts some elements of such a row, from number `first`.
static void read_row(const shoal_setter* self, size_t item, size_t row, size_t first, size_t count,
                     void* to, shoal_dtype dtype) {
  shoal_dtype given = self->assignment->values[item].dtype;
  const uint8_t* from = given_row(self->assignment, item, row);
  self->batch->casts->convert(from + first * shoal_dtype_size(given), given, count, to, dtype);
}

static shoal_status check_element(const shoal_batch* batch, const shoal_named_field* field,
                                  size_t element, double value, shoal_error* error) {
  const shoal_array_spec* spec = &field->spec;
  const shoal_option_spec* option =
      field->home == SHOAL_IN_PARAM ? &batch->env->options[field->index] : NULL;
  if (field->home == SHOAL_IN_STREAM || (option && option->takes_none && isnan(value))) {
    return SHOAL_OK;
  }
  shoal_bounds bounds = shoal_array_bounds(spec, element);
  if (field->home == SHOAL_IN_LIMIT) bounds.low = value == SHOAL_NO_TIME_LIMIT ? value : 1;
  bool is_whole = option ? option->whole : !shoal_dtype_is_float(spec->dtype);
  double rounded = spec->dtype == SHOAL_FLOAT32 ? (float)value : value;
  if (!isfinite(rounded) || (is_whole && value != floor(value))) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s must be %s, not %g", spec->name,
                      is_whole ? "a whole number" : "finite", value);
  }
  if (rounded >= bounds.low && rounded <= bounds.high && shoal_dtype_holds(spec->dtype, value)) {
    return SHOAL_OK;
  }
  char which[48] = "";
  if (spec->shape[0]) (void)snprintf(which, sizeof which, "element %zu of ", element);
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s%s must be from %.10g to %.10g, not %.10g", which,
                    spec->name, bounds.low, bounds.high, value);
}

static shoal_status check_space(const shoal_setter* self, size_t item, size_t row,
                                shoal_error* error) {
  const shoal_named_field* field = self->assignment->fields[item];
  size_t elements = shoal_array_elements(&field->spec);
  const void* given = given_row(self->assignment, item, row);
  size_t bytes = elements * shoal_dtype_size(self->assignment->values[item].dtype);
  if (field->spec.is_shared && !self->batch->is_pure &&
      memcmp(given, given_row(self->assignment, item, 0), bytes) != 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s differs from the first env's, but they share it",
                      field->spec.name);
  }
  for (size_t first = 0; first < elements; first += SHOAL_TILE) {
    double tile[SHOAL_TILE];
    size_t size = shoal_tile_size(first, elements);
    read_row(self, item, row, first, size, tile, SHOAL_FLOAT64);
    for (size_t i = 0; i < size; i++) {
      if (check_element(self->batch, field, first + i, tile[i], error)) return SHOAL_BAD_VALUE;
    }
  }
  return SHOAL_OK;
}

// Returns the value that an env's param would have after the assignment.
static double new_param(const shoal_setter* self, size_t option, size_t env, size_t row) {
  double value = param_of(self->batch, option, env);
  for (size_t i = 0; i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    if (field->home != SHOAL_IN_PARAM || field->index != option) continue;
    read_row(self, i, row, 0, 1, &value, SHOAL_FLOAT64);
  }
  return value;
}

// Checks that no param would exceed one that bounds it.
static shoal_status check_order(const shoal_setter* self, size_t env, size_t row,
                                shoal_error* error) {
  const shoal_batch* batch = self->batch;
  for (size_t i = 0; !batch->is_pure && i < batch->num_options; i++) {
    size_t at_most = batch->param_ranges[i].at_most;
    if (!at_most) continue;
    double low = new_param(self, i, env, row);
    double high = new_param(self, at_most - 1, env, row);
    if (low <= high) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s (%g) would be above %s (%g)",
                      batch->options[i].name, low, batch->options[at_most - 1].name, high);
  }
  return SHOAL_OK;
}

// Converts a row's values for the env's own fields into the setter's room.
static const void* const* load_own_values(const shoal_setter* self, size_t row) {
  for (size_t i = 0; i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    if (field->home != SHOAL_IN_ENV) continue;
    read_row(self, i, row, 0, shoal_array_elements(&field->spec), self->own_values[field->index],
             field->spec.dtype);
  }
  return (const void* const*)self->own_values;
}

// Runs the env's `check_set` under the params that the assignment would leave, without giving them
// to the batch.
static shoal_status check_with_new_params(const shoal_setter* self,
                                          const shoal_workspace* workspace, size_t env, size_t row,
                                          shoal_error* error) {
  const shoal_batch* batch = self->batch;
  shoal_workspace trial = *workspace;
  shoal_array_param_ arrays[SHOAL_MAX_ARRAY_PARAMS_];
  memcpy(arrays, batch->arrays, sizeof arrays);
  for (size_t i = 0; i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    double* room = self->new_params[i];
    if (!room) continue;
    trial.data.has_params = true;
    if (field->home == SHOAL_IN_PARAM) {
      trial.data.params[field->index] = room;
      room += env;
    } else {
      arrays[field->index] = (shoal_array_param_){room};
      trial.data.array_params_ = arrays;
    }
    read_row(self, i, row, 0, shoal_array_elements(&field->spec), room, SHOAL_FLOAT64);
  }
  return batch->env->check_set(&trial.data, env, load_own_values(self, row), error);
}

shoal_status shoal_setter_check(const shoal_setter* self, const shoal_workspace* workspace,
                                size_t env, size_t row, shoal_error* error) {
  const shoal_env* own = self->batch->env;
  shoal_error cause = {"the env refuses these values"};
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < self->assignment->count; i++) {
    status = check_space(self, i, row, &cause);
  }
  if (!status) status = check_order(self, env, row, &cause);
  if (!status && self->has_own_values && own->check_set) {
    status = check_with_new_params(self, workspace, env, row, &cause);
  }
  return status ? shoal_fail(error, status, "in env %zu, %.450s", env, cause.message) : SHOAL_OK;
}

//------------------------------------------- setting ---------------------------------------------

const shoal_named_field* shoal_assignment_add(shoal_assignment* assignment,
                                              const shoal_batch* batch, const char* name,
                                              shoal_error* error) {
  const shoal_named_field* field = shoal_field_find(batch, name, error);
  if (!field) return NULL;
  const char* flaw = field->spec.is_info ? "can only be read" : NULL;
  for (size_t i = 0; i < assignment->count; i++) {
    if (assignment->fields[i] == field) flaw = "is given twice";
  }
  if (!flaw) return assignment->fields[assignment->count++] = field;
  shoal_fail(error, SHOAL_BAD_VALUE, "the field %s %s", name, flaw);
  return NULL;
}

static void place_room(shoal_setter* self, shoal_arena* arena) {
  for (size_t i = 0; i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    if (field->home != SHOAL_IN_ENV) continue;
    self->own_values[field->index] = shoal_arena_take(arena, 1, shoal_array_bytes(&field->spec));
    self->has_own_values = true;
  }

  // an env finds a param by its row, and an array param by a stride, which may be 0
  for (size_t i = 0; self->has_own_values && i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    if (field->home != SHOAL_IN_PARAM && field->home != SHOAL_IN_ARRAY_PARAM) continue;
    size_t rows = field->home == SHOAL_IN_PARAM ? self->batch->spec.num_envs : 1;
    self->new_params[i] = shoal_arena_take(arena, rows, shoal_array_bytes(&field->spec));
  }
}

bool shoal_setter_open(shoal_setter* self, const shoal_batch* batch,
                       const shoal_assignment* assignment) {
  self->batch = batch;
  self->assignment = assignment;
  shoal_arena arena = {0};
  place_room(self, &arena);
  self->block = shoal_arena_fill(&arena);
  place_room(self, &arena);
  return self->block != NULL;
}

void shoal_setter_close(shoal_setter* self) {
  free(self->block);
}

void shoal_setter_apply(const shoal_setter* self, const shoal_workspace* workspace, size_t env,
                        size_t row) {
  const shoal_batch* batch = self->batch;
  const void* const* own_values = load_own_values(self, row);
  bool may_show = self->has_own_values;
  for (size_t i = 0; i < self->assignment->count; i++) {
    const shoal_named_field* field = self->assignment->fields[i];
    may_show |= shoal_field_is_param(field);
    size_t elements = shoal_array_elements(&field->spec);
    bool is_own = field->home == SHOAL_IN_ENV;
    if (!elements || (is_own && batch->env->set)) continue;
    void* kept = locate(batch, workspace, field, env);
    if (is_own) {  // a member of a packed struct may be unaligned
      memcpy(kept, own_values[field->index], field->spec.member_bytes);
    } else {
      read_row(self, i, row, 0, elements, kept, field->spec.dtype);
    }
    if (field->home == SHOAL_IN_LIMIT && *(int32_t*)kept == SHOAL_NO_TIME_LIMIT)
      *(int32_t*)kept = INT32_MAX;
  }

  // the params come first, as what the env derives from its state may depend on them
  if (self->has_own_values && batch->env->set) batch->env->set(&workspace->data, env, own_values);
  if (may_show) shoal_redraw(batch, workspace, env);
}
