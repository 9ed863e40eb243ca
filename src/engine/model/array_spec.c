#include "engine/model/array_spec.h"

#include <inttypes.h>
#include <string.h>

bool shoal_array_matches(const shoal_array_spec* field, size_t rows, int rank,
                         const int64_t* dims) {
  if (rank != 1 + shoal_array_rank(field) || dims[0] != (int64_t)rows) return false;
  for (int axis = 1; axis < rank; axis++) {
    if (dims[axis] != field->shape[axis - 1]) return false;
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
