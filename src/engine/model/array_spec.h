// An array spec: the name, dtype, shape and space of one env's part of an array, and its sizes.

#ifndef SHOAL_ENGINE_MODEL_ARRAY_SPEC_H_
#define SHOAL_ENGINE_MODEL_ARRAY_SPEC_H_

#include "base/dtype.h"

enum { SHOAL_MAX_ARRAY_RANK = 8 };

// The engine's private form of a shoal_field, whose comments explain the members that both have.
typedef struct shoal_array_spec {
  const char* name;
  shoal_dtype dtype;
  int32_t shape[SHOAL_MAX_ARRAY_RANK];  // ends at the first zero
  int32_t choices;
  const int32_t* each_choices;
  double range[2];
  const double* low;
  const double* high;
  bool is_binary;
  bool is_text;
  bool is_info;
  bool is_step_only;
  bool is_converted;  // by DtypeObservation, so that even a discrete space has the array's dtype

  // of a hosted env's array; see host.h
  const double* starts;  // optional: each element's first choice
  bool keeps_order;      // it stands where its space has it, though the keys may not be sorted

  // of a state column
  bool is_carried;  // from one episode to the next
  const shoal_part* parts;
  const struct shoal_optional_field* optional;  // what a snapshot may lack; see envs/migration.h

  // of a wrapper's state column
  const char* field_name;  // if it is named state
  bool is_shared;          // a pool keeps one row of it for all its envs
  bool is_late;            // it belongs to a late stage; see engine/wrappers/plan.h
  bool is_drawn;           // it follows from the other columns, so snapshots leave it out

  // of an output that is copied from the first state column, as the env has no `observe`
  size_t member_offset;
  size_t member_bytes;
} shoal_array_spec;

// Returns the number of axes for one env.
SHOAL_DEVICE_INLINE int shoal_array_rank(const shoal_array_spec* field) {
  int rank = 0;
  while (rank < SHOAL_MAX_ARRAY_RANK && field->shape[rank]) rank++;
  return rank;
}

// Returns the length of an axis, given its entry in a shape.
SHOAL_DEVICE_INLINE int32_t shoal_axis_length(int32_t entry) {
  return entry == SHOAL_EMPTY_AXIS_ ? 0 : entry;
}

// Returns the number of elements for one env.
SHOAL_DEVICE_INLINE size_t shoal_array_elements(const shoal_array_spec* field) {
  size_t elements = 1;
  for (int axis = 0; axis < shoal_array_rank(field); axis++)
    elements *= (size_t)shoal_axis_length(field->shape[axis]);
  return elements;
}

// Returns the number of bytes for one env.
SHOAL_DEVICE_INLINE size_t shoal_array_bytes(const shoal_array_spec* field) {
  return shoal_array_elements(field) * shoal_dtype_size(field->dtype);
}

// Returns the first of one element's choices.
SHOAL_DEVICE_INLINE double shoal_array_start(const shoal_array_spec* field, size_t element) {
  return field->starts ? field->starts[element] : 0;
}

// Returns the least and the greatest value that the space allows for one element.
shoal_bounds shoal_array_bounds(const shoal_array_spec* field, size_t element);

// Returns whether `dims` are `rows` followed by the field's shape.
bool shoal_array_matches(const shoal_array_spec* field, size_t rows, int rank, const int64_t* dims);

// Writes a shape as Python would, without the brackets.
enum { SHOAL_SHAPE_TEXT = 128 };
void shoal_format_shape(char text[SHOAL_SHAPE_TEXT], int rank, const int64_t* dims);

// Fails with a message that sets the shape wanted beside the one given.
shoal_status shoal_fail_shape(shoal_error* error, const shoal_array_spec* field, size_t rows,
                              int rank, const int64_t* dims);

#endif  // SHOAL_ENGINE_MODEL_ARRAY_SPEC_H_
