// libFuzzer's entry, built once for each kind of input.

#include "fuzz/trials.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  TRY_INPUT(data, size);
  return 0;
}
