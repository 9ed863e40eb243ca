// A typed FFI handler for CUDA that reverses a row. It makes a copy per element, to need no nvcc.

#include <dlfcn.h>

#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

static ffi::Error Run(void* stream, ffi::Buffer<ffi::F32> x, ffi::ResultBuffer<ffi::F32> y) {
  using Copy = int (*)(float* to, const float* from, size_t bytes, void* stream);
  static auto copy =
      reinterpret_cast<Copy>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyDtoDAsync_v2"));
  size_t count = x.element_count();
  for (size_t i = 0; i < count; i++) {
    if (copy(y->typed_data() + i, x.typed_data() + count - 1 - i, sizeof(float), stream)) {
      return ffi::Error::Internal("a copy failed");
    }
  }
  return ffi::Error::Success();
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(Reverse, Run,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::PlatformStream<void*>>()
                                  .Arg<ffi::Buffer<ffi::F32>>()
                                  .Ret<ffi::Buffer<ffi::F32>>());
