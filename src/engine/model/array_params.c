#include "engine/model/array_params.h"

#include <stdlib.h>
#include <string.h>

#include "engine/model/options.h"

bool shoal_is_array_param(const shoal_env* env, const char* name) {
  for (const shoal_field* field = env->layout.array_params_; field && field->name; field++) {
    if (name && strcmp(field->name, name) == 0) return true;
  }
  return false;
}

// A list of numbers with its axes.
typedef struct given_shape {
  int rank;
  const int64_t* dims;
} given_shape;

static bool ends_in_shape_of(const shoal_array_spec* field, given_shape given) {
  int own_rank = shoal_array_rank(field);
  const int64_t* last = given.dims + given.rank - own_rank;
  for (int axis = 0; axis < own_rank; axis++) {
    if (last[axis] != shoal_axis_length(field->shape[axis])) return false;
  }
  return true;
}

// Checks that an array has the field's shape, with or without a first axis of `num_envs`.
static shoal_status check_shape(const shoal_array_spec* field, given_shape given, size_t num_envs,
                                shoal_error* error) {
  int own_rank = shoal_array_rank(field);
  bool is_per_env = given.rank == own_rank + 1;
  if ((!is_per_env && given.rank != own_rank) || !ends_in_shape_of(field, given)) {
    int64_t own_dims[SHOAL_MAX_ARRAY_RANK];
    for (int axis = 0; axis < own_rank; axis++)
      own_dims[axis] = shoal_axis_length(field->shape[axis]);
    char wanted[SHOAL_SHAPE_TEXT];
    char found[SHOAL_SHAPE_TEXT];
    shoal_format_shape(wanted, own_rank, own_dims);
    shoal_format_shape(found, given.rank - is_per_env, given.dims + is_per_env);
    return shoal_fail(error, SHOAL_BAD_VALUE, "option %s must have shape (%s)%s, not (%s)",
                      field->name, wanted, is_per_env ? " for each env" : "", found);
  }
  if (is_per_env && !num_envs) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option %s must be one env's array here; give each env its own in the "
                      "params of reset and step",
                      field->name);
  }
  if (!is_per_env || (size_t)given.dims[0] == num_envs) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "option %s has %zu arrays for %zu envs", field->name,
                    (size_t)given.dims[0], num_envs);
}

static shoal_status open_array(const shoal_array_spec* field, const shoal_option* option,
                               size_t num_envs, shoal_array_param_* array, shoal_error* error) {
  if (!option->list) {
    return shoal_fail(error, SHOAL_BAD_TYPE, "option %s must be an array of numbers", field->name);
  }
  given_shape given = {1, &(int64_t){(int64_t)option->length}};
  if (option->shape_) given = (given_shape){(int)option->shape_[0], option->shape_ + 1};
  shoal_status status = check_shape(field, given, num_envs, error);

  shoal_option_spec spec = {field->name, .low = field->range[0], .high = field->range[1]};
  for (size_t i = 0; !status && i < option->length; i++) {
    status = shoal_option_check_number("each element of option", &spec, option->list[i], error);
  }
  if (status) return status;

  double* copy = malloc((option->length + 1) * sizeof *copy);
  if (!copy) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for option %s", field->name);
  free((void*)array->values);  // a C caller may give an option twice
  array->values = memcpy(copy, option->list, option->length * sizeof *copy);
  array->stride = given.rank > shoal_array_rank(field) ? shoal_array_elements(field) : 0;
  return SHOAL_OK;
}

shoal_status shoal_array_params_open(const shoal_env* env, const shoal_descriptor* descriptor,
                                     const shoal_pool_desc* desc, size_t num_envs,
                                     shoal_array_param_* arrays, shoal_error* error) {
  const shoal_array_spec* fields = descriptor->array_params;
  for (size_t g = 0; g < desc->num_options; g++) {
    const shoal_option* option = &desc->options[g];
    if (!shoal_is_array_param(env, option->name)) continue;
    size_t i = 0;
    while (i < descriptor->num_array_params && strcmp(fields[i].name, option->name) != 0) i++;
    if (i == descriptor->num_array_params) {
      return shoal_fail(error, SHOAL_BAD_VALUE, "with these options, the env takes no %s",
                        option->name);
    }
    shoal_status status = open_array(&fields[i], option, num_envs, &arrays[i], error);
    if (status) return status;
  }
  return SHOAL_OK;
}

void shoal_array_params_close(shoal_array_param_ arrays[SHOAL_MAX_ARRAY_PARAMS_]) {
  for (size_t i = 0; i < SHOAL_MAX_ARRAY_PARAMS_; i++) {
    free((void*)arrays[i].values);
    arrays[i].values = NULL;
  }
}
