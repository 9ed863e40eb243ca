// Sizes of fields, and the check that a layout makes sense.

#ifndef SHOAL_ENGINE_LAYOUT_H_
#define SHOAL_ENGINE_LAYOUT_H_

#include "shoal/types.h"

// Returns 0 for anything that is not a dtype.
size_t shoal_dtype_size(shoal_dtype dtype);

// Returns NumPy's name.
const char* shoal_dtype_name(shoal_dtype dtype);

// Returns the 32-bit form of a 64-bit dtype, and any other unchanged.
shoal_dtype shoal_dtype_narrowed(shoal_dtype dtype);

int shoal_field_rank(const shoal_field* field);

// Returns the elements, or the bytes, of one env.
size_t shoal_field_elements(const shoal_field* field);
size_t shoal_field_bytes(const shoal_field* field);

// Counts a list that ends at its first field without a name.
size_t shoal_count_fields(const shoal_field fields[SHOAL_MAX_FIELDS]);

// Returns whether `dims` are `rows` followed by the field's shape.
bool shoal_field_matches(const shoal_field* field, size_t rows, int rank, const int64_t* dims);

// Fails with a message that sets the shape wanted beside the one given.
shoal_status shoal_fail_shape(shoal_error* error, const shoal_field* field, size_t rows, int rank,
                              const int64_t* dims);

shoal_status shoal_layout_check(const shoal_layout* layout, shoal_error* error);

#endif  // SHOAL_ENGINE_LAYOUT_H_
