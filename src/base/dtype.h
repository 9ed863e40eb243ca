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

// Returns NumPy's name for a dtype.
const char* shoal_dtype_name(shoal_dtype dtype);

// Returns the 32-bit form of a 64-bit dtype, and any other unchanged.
SHOAL_DEVICE_INLINE shoal_dtype shoal_dtype_narrowed(shoal_dtype dtype) {
  if (dtype == SHOAL_INT64) return SHOAL_INT32;
  if (dtype == SHOAL_UINT64) return SHOAL_UINT32;
  return dtype == SHOAL_FLOAT64 ? SHOAL_FLOAT32 : dtype;
}

#endif  // SHOAL_BASE_DTYPE_H_
