// Checked conversions between a caller's dtypes and an env's. Compiled once per instruction set.

#ifndef SHOAL_ENGINE_STEP_CAST_H_
#define SHOAL_ENGINE_STEP_CAST_H_

#include "base/isa.h"
#include "engine/model/array_spec.h"
#include "shoal/pool.h"

// A tile: as many elements of a long array as a loop keeps on its stack at a time.
#ifdef __CUDACC__
enum { SHOAL_TILE = 1 };
#else
enum { SHOAL_TILE = 128 };
#endif

// Returns the size of the tile that starts at `first`, among `count` elements.
SHOAL_DEVICE_INLINE size_t shoal_tile_size(size_t first, size_t count) {
  return count - first < SHOAL_TILE ? count - first : (size_t)SHOAL_TILE;
}

// The values that a param may have, as its shoal_option_spec declares them.
typedef struct shoal_param_range {
  double low;  // both are finite
  double high;
  bool whole;
  size_t at_most;  // 1 + the index of an option that it may not exceed, or 0
} shoal_param_range;

typedef struct shoal_casts {
  // Converts `count` elements to the dtype of `field`, which is one that an action may have.
  // Returns false if any is NaN or, where the field has choices, is not one of them. A field
  // with `each_choices` takes whole rows.
  bool (*checked)(const void* from, shoal_dtype dtype, size_t count, const shoal_array_spec* field,
                  void* to);

  // Converts `count` float32 or float64 params to doubles. Returns false if any is NaN, beyond the
  // range's ends, or wrongly a fraction. What it writes is always between those ends.
  bool (*in_range)(const void* from, shoal_dtype dtype, size_t count,
                   const shoal_param_range* range, double* to);

  // Copies `count` elements, turning 64-bit ones into 32-bit ones.
  void (*narrow)(const void* from, shoal_dtype dtype, size_t count, void* to);

  // Converts `count` elements between any two dtypes. An integer is rounded towards zero and kept
  // within its dtype, and NaN becomes 0.
  void (*convert)(const void* from, shoal_dtype dtype, size_t count, void* to,
                  shoal_dtype to_dtype);
} shoal_casts;

SHOAL_DECLARE_VARIANTS(shoal_casts, shoal_casts);

#endif  // SHOAL_ENGINE_STEP_CAST_H_
