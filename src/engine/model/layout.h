// Sizes of fields, and the check that a layout makes sense.

#ifndef SHOAL_ENGINE_MODEL_LAYOUT_H_
#define SHOAL_ENGINE_MODEL_LAYOUT_H_

#include "engine/model/device_inline.h"
#include "shoal/types.h"

// Returns 0 for anything but a dtype that an env may have.
SHOAL_DEVICE_INLINE size_t shoal_dtype_size(shoal_dtype dtype) {
  switch (dtype) {
    case SHOAL_BOOL:
    case SHOAL_INT8:
    case SHOAL_UINT8: return 1;
    case SHOAL_INT16:
    case SHOAL_UINT16: return 2;
    case SHOAL_INT32:
    case SHOAL_UINT32:
    case SHOAL_FLOAT32: return 4;
    case SHOAL_INT64:
    case SHOAL_UINT64:
    case SHOAL_FLOAT64: return 8;
    default: return 0;
  }
}

// Returns NumPy's name.
const char* shoal_dtype_name(shoal_dtype dtype);

// Returns the 32-bit form of a 64-bit dtype, and any other unchanged.
SHOAL_DEVICE_INLINE shoal_dtype shoal_dtype_narrowed(shoal_dtype dtype) {
  if (dtype == SHOAL_INT64) return SHOAL_INT32;
  if (dtype == SHOAL_UINT64) return SHOAL_UINT32;
  return dtype == SHOAL_FLOAT64 ? SHOAL_FLOAT32 : dtype;
}

SHOAL_DEVICE_INLINE int shoal_field_rank(const shoal_field* field) {
  int rank = 0;
  while (rank < SHOAL_MAX_RANK && field->shape[rank]) rank++;
  return rank;
}

// These two are per env.
SHOAL_DEVICE_INLINE size_t shoal_field_elements(const shoal_field* field) {
  size_t elements = 1;
  for (int axis = 0; axis < shoal_field_rank(field); axis++) elements *= (size_t)field->shape[axis];
  return elements;
}

SHOAL_DEVICE_INLINE size_t shoal_field_bytes(const shoal_field* field) {
  return shoal_field_elements(field) * shoal_dtype_size(field->dtype);
}

// Counts a list of up to SHOAL_MAX_FIELDS, which ends at its first field without a name.
size_t shoal_count_fields(const shoal_field* fields);

// Returns whether `dims` are `rows` followed by the field's shape.
bool shoal_field_matches(const shoal_field* field, size_t rows, int rank, const int64_t* dims);

// Fails with a message that sets the shape wanted beside the one given.
shoal_status shoal_fail_shape(shoal_error* error, const shoal_field* field, size_t rows, int rank,
                              const int64_t* dims);

#endif  // SHOAL_ENGINE_MODEL_LAYOUT_H_
