#include "engine/model/array_spec.h"

#include <inttypes.h>
#include <string.h>

shoal_bounds shoal_array_bounds(const shoal_array_spec* field, size_t element) {
  if (field->choices) {
    double start = shoal_array_start(field, element);
    int32_t choices = field->each_choices ? field->each_choices[element] : field->choices;
    return (shoal_bounds){start, start + choices - 1};
  }
  shoal_bounds bounds = shoal_dtype_bounds(field->dtype);
  if (field->range[0] != 0 || field->range[1] != 0) {
    bounds = (shoal_bounds){field->range[0], field->range[1]};
  }
  if (field->low) bounds.low = field->low[element];
  if (field->high) bounds.high = field->high[element];
  if (field->dtype != SHOAL_FLOAT32) return bounds;
  return (shoal_bounds){(float)bounds.low, (float)bounds.high};
}

bool shoal_array_matches(const shoal_array_spec* field, size_t rows, int rank,
                         const int64_t* dims) {
  if (rank != 1 + shoal_array_rank(field) || dims[0] != (int64_t)rows) return false;
  for (int axis = 1; axis < rank; axis++) {
    if (dims[axis] != shoal_axis_length(field->shape[axis - 1])) return false;
  }
  return true;
}

void shoal_format_shape(char text[SHOAL_SHAPE_TEXT], int rank, const int64_t* dims) {
  text[0] = '\0';
  for (int axis = 0; axis < rank; axis++) {
    size_t used = strlen(text);
    (void)snprintf(text + used, SHOAL_SHAPE_TEXT - used, "%s%" PRId64 "%s", axis ? ", " : "",
                   dims[axis], rank == 1 ? "," : "");
  }
}

shoal_status shoal_fail_shape(shoal_error* error, const shoal_array_spec* field, size_t rows,
                              int rank, const int64_t* dims) {
  int64_t wanted_dims[1 + SHOAL_MAX_ARRAY_RANK] = {(int64_t)rows};
  for (int axis = 0; axis < SHOAL_MAX_ARRAY_RANK; axis++)
    wanted_dims[1 + axis] = field->shape[axis];
  char wanted[SHOAL_SHAPE_TEXT];
  char given[SHOAL_SHAPE_TEXT];
  shoal_format_shape(wanted, 1 + shoal_array_rank(field), wanted_dims);
  shoal_format_shape(given, rank, dims);
  return shoal_fail(error, SHOAL_BAD_VALUE, "%s must have shape (%s), a row per env, but has (%s)",
                    field->name, wanted, given);
}
