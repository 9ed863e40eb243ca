// A source for nvcc: one kernel, wrapped as an op or, with -DAS_HANDLER, as a typed FFI handler.

#include <cuda_runtime.h>
#include <shoal/op.h>

__global__ void add_one(const float* x, float* y, size_t count) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = x[i] + 1;
}

static cudaError_t launch(const float* x, float* y, size_t count, cudaStream_t stream) {
  add_one<<<count / 128 + 1, 128, 0, stream>>>(x, y, count);
  return cudaGetLastError();
}

#ifdef AS_HANDLER
#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

static ffi::Error Run(cudaStream_t stream, ffi::Buffer<ffi::F32> x, ffi::ResultBuffer<ffi::F32> y) {
  cudaError_t result = launch(x.typed_data(), y->typed_data(), x.element_count(), stream);
  return result ? ffi::Error::Internal(cudaGetErrorString(result)) : ffi::Error::Success();
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(AddOne, Run,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::PlatformStream<cudaStream_t>>()
                                  .Arg<ffi::Buffer<ffi::F32>>()
                                  .Ret<ffi::Buffer<ffi::F32>>());

#else

static shoal_status run(const shoal_op_call* call, shoal_error* error) {
  cudaError_t result = launch((const float*)call->inputs[0].data, (float*)call->outputs[0].data,
                              call->inputs[0].count, (cudaStream_t)call->stream);
  return result ? shoal_fail(error, SHOAL_BAD_STATE, "%s", cudaGetErrorString(result)) : SHOAL_OK;
}

SHOAL_OP = {"add_one", {{"x", SHOAL_FLOAT32, "..."}}, {{"y", SHOAL_FLOAT32, "..."}}, {}, NULL, run};

#endif
