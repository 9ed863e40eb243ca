// A typed FFI handler in C++, written as JAX's documentation recommends.

#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

static ffi::Error Multiply(float factor, ffi::Buffer<ffi::F32> x, ffi::ResultBuffer<ffi::F32> y) {
  if (factor == 0) return ffi::Error::InvalidArgument("the factor is zero");
  for (size_t i = 0; i < x.element_count(); i++) y->typed_data()[i] = factor * x.typed_data()[i];
  return ffi::Error::Success();
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(Scale, Multiply,
                              ffi::Ffi::Bind()
                                  .Attr<float>("factor")
                                  .Arg<ffi::Buffer<ffi::F32>>()
                                  .Ret<ffi::Buffer<ffi::F32>>());
