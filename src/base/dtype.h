// The sizes and names of element types.

#ifndef SHOAL_BASE_DTYPE_H_
#define SHOAL_BASE_DTYPE_H_

#include "base/device_inline.h"
#include "shoal/types.h"

// Returns the bytes in one element, or 0 if no env may have that dtype.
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

SHOAL_DEVICE_INLINE bool shoal_dtype_is_float(shoal_dtype dtype) {
  return dtype == SHOAL_FLOAT32 || dtype == SHOAL_FLOAT64;
}

SHOAL_DEVICE_INLINE bool shoal_dtype_is_signed(shoal_dtype dtype) {
  return dtype == SHOAL_INT8 || dtype == SHOAL_INT16 || dtype == SHOAL_INT32 ||
         dtype == SHOAL_INT64;
}

// Returns the least and the greatest value of a dtype, which for floats are infinite. The greatest
// 64-bit integers are rounded down to doubles.
typedef struct shoal_bounds {
  double low;
  double high;
} shoal_bounds;
shoal_bounds shoal_dtype_bounds(shoal_dtype dtype);

// Returns whether a number survives conversion to a dtype, but for a float's rounding.
bool shoal_dtype_holds(shoal_dtype dtype, double value);

// Returns NumPy's name for a dtype.
const char* shoal_dtype_name(shoal_dtype dtype);

// Returns the 32-bit form of a 64-bit dtype, and any other unchanged.
SHOAL_DEVICE_INLINE shoal_dtype shoal_dtype_narrowed(shoal_dtype dtype) {
  if (dtype == SHOAL_INT64) return SHOAL_INT32;
  if (dtype == SHOAL_UINT64) return SHOAL_UINT32;
  return dtype == SHOAL_FLOAT64 ? SHOAL_FLOAT32 : dtype;
}

#endif  // SHOAL_BASE_DTYPE_H_
