// Checked conversions between a caller's dtypes and an env's. Compiled once per instruction set.

#ifndef SHOAL_ENGINE_CAST_H_
#define SHOAL_ENGINE_CAST_H_

#include "base/isa.h"

typedef struct shoal_casts {
  // Converts `count` elements to the dtype of `field`, which is one that an action may have.
  // Returns false if any is NaN or, where the field has choices, is not one of them.
  bool (*checked)(const void* from, shoal_dtype dtype, size_t count, const shoal_field* field,
                  void* to);

  // Copies `count` elements, turning 64-bit ones into 32-bit ones.
  void (*narrow)(const void* from, shoal_dtype dtype, size_t count, void* to);
} shoal_casts;

SHOAL_DECLARE_VARIANTS(shoal_casts, shoal_casts);

#endif  // SHOAL_ENGINE_CAST_H_
