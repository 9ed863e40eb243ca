// libFuzzer's entry point. It is built once for each target in trials.h, which TRY_INPUT names.

#include "fuzz/trials.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  TRY_INPUT(data, size);
  return 0;
}
