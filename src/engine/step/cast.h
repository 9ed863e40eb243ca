// Checked conversions between a caller's dtypes and an env's. Compiled once per instruction set.

#ifndef SHOAL_ENGINE_STEP_CAST_H_
#define SHOAL_ENGINE_STEP_CAST_H_

#include "base/isa.h"
#include "engine/model/array_spec.h"
#include "shoal/pool.h"

typedef struct shoal_casts {
  // Converts `count` elements to the dtype of `field`, which is one that an action may have.
  // Returns false if any is NaN or, where the field has choices, is not one of them. A field
  // with `each_choices` takes whole rows.
  bool (*checked)(const void* from, shoal_dtype dtype, size_t count, const shoal_array_spec* field,
                  void* to);

  // Copies `count` elements, turning 64-bit ones into 32-bit ones.
  void (*narrow)(const void* from, shoal_dtype dtype, size_t count, void* to);
} shoal_casts;

SHOAL_DECLARE_VARIANTS(shoal_casts, shoal_casts);

// Casts `count` rows of an array from row `first`, and sets `fault` for each bad one. Returns false
// if there is any.
SHOAL_DEVICE_INLINE bool shoal_cast_rows(const shoal_casts* casts, const shoal_array_spec* field,
                                         shoal_array from, size_t first, size_t count, void* to,
                                         uint8_t* faults, uint8_t fault) {
  size_t elements = shoal_array_elements(field);
  size_t from_bytes = elements * shoal_dtype_size(from.dtype);
  const uint8_t* rows = (const uint8_t*)from.data + first * from_bytes;
  if (SHOAL_DISPATCH(casts, checked)(rows, from.dtype, count * elements, field, to)) return true;

  for (size_t row = 0; row < count; row++) {
    void* cast = (uint8_t*)to + row * shoal_array_bytes(field);
    if (!SHOAL_DISPATCH(casts, checked)(rows + row * from_bytes, from.dtype, elements, field,
                                        cast)) {
      faults[row] = fault;
    }
  }
  return false;
}

#endif  // SHOAL_ENGINE_STEP_CAST_H_
