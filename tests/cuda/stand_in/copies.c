// Copies and fills.

#include "cuda/stand_in/calls.h"
#include "cuda/stand_in/memory.h"
#include "cuda/stand_in/streams.h"

// As in NVIDIA's driver, a copy to pageable memory is done when the call returns.
static CUresult copy(uint64_t to, uint64_t from, size_t bytes, CUstream stream) {
  counts.copies += is_watched;
  counts.pageable_copies += is_watched && (is_pageable(to) || is_pageable(from));
  CUresult result = enqueue_work(stream, copy_work(to, from, bytes));
  if (!result && bytes && is_pageable(to)) wait_for(end_of(resolve_stream(stream)));
  return result;
}

static CUresult finish_default_stream(CUresult enqueued) {
  if (!enqueued) wait_for(end_of(resolve_stream(NULL)));
  return enqueued;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount,
                           CUstream hStream) {
  CALL_OR_FAIL();
  CHECK(!ByteCount || (is_on_a_device(dstDevice) && !is_on_a_device((uintptr_t)srcHost)));
  return copy(dstDevice, (uintptr_t)srcHost, ByteCount, hStream);
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  CALL_OR_FAIL();
  return copy((uintptr_t)dstHost, srcDevice, ByteCount, hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  CALL_OR_FAIL();
  return copy(dstDevice, srcDevice, ByteCount, hStream);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream) {
  CALL_OR_FAIL();
  return copy(dst, src, ByteCount, hStream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream) {
  CALL_OR_FAIL();
  return copy(dstDevice, srcDevice, ByteCount, hStream);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount) {
  CALL_OR_FAIL();
  return finish_default_stream(copy(dstDevice, (uintptr_t)srcHost, ByteCount, NULL));
}

CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  CALL_OR_FAIL();
  return finish_default_stream(copy((uintptr_t)dstHost, srcDevice, ByteCount, NULL));
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  CALL_OR_FAIL();
  return enqueue_work(hStream, fill_work(dstDevice, uc, 1, N));
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream) {
  CALL_OR_FAIL();
  return enqueue_work(hStream, fill_work(dstDevice, ui, 4, N));
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  CALL_OR_FAIL();
  return finish_default_stream(enqueue_work(NULL, fill_work(dstDevice, uc, 1, N)));
}

CUresult cuMemsetD32(CUdeviceptr dstDevice, unsigned ui, size_t N) {
  CALL_OR_FAIL();
  return finish_default_stream(enqueue_work(NULL, fill_work(dstDevice, ui, 4, N)));
}
