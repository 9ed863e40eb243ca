#include "base/dtype.h"

const char* shoal_dtype_name(shoal_dtype dtype) {
  static const char* const names[] = {
      [SHOAL_NO_DTYPE] = "nothing", [SHOAL_BOOL] = "bool",        [SHOAL_INT8] = "int8",
      [SHOAL_UINT8] = "uint8",      [SHOAL_INT16] = "int16",      [SHOAL_UINT16] = "uint16",
      [SHOAL_INT32] = "int32",      [SHOAL_UINT32] = "uint32",    [SHOAL_INT64] = "int64",
      [SHOAL_UINT64] = "uint64",    [SHOAL_FLOAT32] = "float32",  [SHOAL_FLOAT64] = "float64",
      [SHOAL_FLOAT16] = "float16",  [SHOAL_BFLOAT16] = "bfloat16"};
  return names[(unsigned)dtype <= SHOAL_BFLOAT16 ? dtype : SHOAL_NO_DTYPE];
}
