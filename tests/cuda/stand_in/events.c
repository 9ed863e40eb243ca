// Events: points in streams that the host or another stream can wait for.

#include "cuda/stand_in/capture.h"
#include "cuda/stand_in/devices.h"

struct CUevent_st {
  CUcontext context;
  point recorded;
  bool is_captured;  // it was last recorded in a capture, where it marks no real point
};

CUresult cuEventCreate(CUevent* phEvent, unsigned Flags) {
  CALL_OR_FAIL();
  *phEvent = zeroed(sizeof **phEvent);
  (*phEvent)->context = current_context();
  counts.sleeping_events += is_watched && Flags & CU_EVENT_BLOCKING_SYNC;
  num_live += is_watched;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  CALL();
  free(hEvent);
  num_live -= is_watched;
  return result;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  CALL_OR_FAIL();
  CUstream stream = resolve_stream(hStream);
  if (hEvent->context != stream->context) STOP("an event is recorded in another context's stream");
  if (is_watched && stream->capture) STOP("a watched event is recorded in a capture");
  hEvent->recorded = end_of(stream);
  hEvent->is_captured = stream->capture != NULL;
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent) {
  CALL_OR_FAIL();
  if (hEvent->is_captured) return CUDA_ERROR_CAPTURED_EVENT;
  return try_to_reach(hEvent->recorded) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent hEvent) {
  CALL_OR_FAIL();
  result = hEvent->is_captured ? CUDA_ERROR_CAPTURED_EVENT : check_safe_to_block();
  if (!result) wait_for(hEvent->recorded);
  return result;
}

// Waiting for a captured event brings a stream into that capture.
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  CALL_OR_FAIL();
  CHECK(!Flags);
  CUstream stream = resolve_stream(hStream);
  if (hEvent->is_captured) {
    stream->capture = hEvent->recorded.stream->capture;
    return stream->capture ? CUDA_SUCCESS : CUDA_ERROR_CAPTURED_EVENT;
  }
  if (stream->capture) return invalidate(stream->capture);
  enqueue_wait(stream, hEvent->recorded);
  return CUDA_SUCCESS;
}

// The elapsed time is made up, as the stand-in's speed means nothing.
CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
  *pMilliseconds = 1;
  return CUDA_SUCCESS;
}
