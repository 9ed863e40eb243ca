#include "cuda/capture.h"

#include "cuda/kernels.h"

// An empty kernel.
static const char ptx[] =
    ".version 6.0\n"
    ".target sm_52\n"
    ".address_size 64\n"
    ".visible .entry shoal_nothing()\n"
    "{\n"
    "  ret;\n"
    "}\n";

shoal_status shoal_capture_pad(shoal_device* device, cu_stream stream, shoal_error* error) {
  static const shoal_code code = SHOAL_BUILT_IN_CODE("shoal_nothing/0", ptx);
  unsigned is_capturing = 0;
  shoal_status status = SHOAL_CUDA(error, cuStreamIsCapturing, stream, &is_capturing);
  if (status || !is_capturing) return status;
  shoal_module* module = NULL;
  status = shoal_module_find(device, &code, &module, error);
  return status ? status
                : shoal_module_launch(module, stream, &(shoal_launch){"shoal_nothing", {1}}, error);
}
