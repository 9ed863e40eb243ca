#include "base/dtype.h"

#include <float.h>
#include <math.h>

const char* shoal_dtype_name(shoal_dtype dtype) {
  static const char* const names[] = {
      [SHOAL_NO_DTYPE] = "nothing", [SHOAL_BOOL] = "bool",        [SHOAL_INT8] = "int8",
      [SHOAL_UINT8] = "uint8",      [SHOAL_INT16] = "int16",      [SHOAL_UINT16] = "uint16",
      [SHOAL_INT32] = "int32",      [SHOAL_UINT32] = "uint32",    [SHOAL_INT64] = "int64",
      [SHOAL_UINT64] = "uint64",    [SHOAL_FLOAT32] = "float32",  [SHOAL_FLOAT64] = "float64",
      [SHOAL_FLOAT16] = "float16",  [SHOAL_BFLOAT16] = "bfloat16"};
  return names[(unsigned)dtype <= SHOAL_BFLOAT16 ? dtype : SHOAL_NO_DTYPE];
}

shoal_bounds shoal_dtype_bounds(shoal_dtype dtype) {
  if (shoal_dtype_is_float(dtype)) return (shoal_bounds){-INFINITY, INFINITY};
  bool is_signed = shoal_dtype_is_signed(dtype);
  double end = ldexp(1, dtype == SHOAL_BOOL ? 1 : 8 * (int)shoal_dtype_size(dtype) - is_signed);
  return (shoal_bounds){is_signed ? -end : 0, floor(nextafter(end, 0))};
}

bool shoal_dtype_holds(shoal_dtype dtype, double value) {
  if (dtype == SHOAL_FLOAT64) return true;
  if (dtype == SHOAL_FLOAT32) return !isfinite(value) || fabs(value) <= FLT_MAX;
  shoal_bounds bounds = shoal_dtype_bounds(dtype);
  return value == floor(value) && value >= bounds.low && value <= bounds.high;
}
