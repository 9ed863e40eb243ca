#include "cuda/stand_in/capture.h"

#include "cuda/stand_in/calls.h"
#include "cuda/stand_in/graphs.h"

struct capture {
  CUgraph graph;
  bool owns_graph;
  CUstreamCaptureMode mode;
  pthread_t thread;
  bool is_invalid;
};

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult capture_work(capture* self, work* item) {
  counts.captured += is_watched;
  append_node(self->graph, item);
  return self->is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult invalidate(capture* self) {
  self->is_invalid = true;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

static bool forbids_blocking(const capture* self) {
  if (self->mode == CU_STREAM_CAPTURE_MODE_RELAXED || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
    return false;
  return pthread_equal(self->thread, pthread_self()) ||
         (self->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
          thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult check_safe_to_block(void) {
  CUresult result = CUDA_SUCCESS;
  for (CUstream stream = all_streams; stream; stream = stream->next) {
    if (stream->capture && forbids_blocking(stream->capture)) result = invalidate(stream->capture);
  }
  return result;
}

// A call that restores the mode takes effect even when a failure is injected into it.
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  CALL();
  if (result && *mode == CU_STREAM_CAPTURE_MODE_RELAXED) return result;
  CUstreamCaptureMode old = thread_mode;
  thread_mode = *mode;
  *mode = old;
  return result;
}

static CUresult begin(CUstream stream, CUgraph graph, CUstreamCaptureMode mode) {
  CHECK(!stream->capture);
  stream->capture = zeroed(sizeof(capture));
  *stream->capture = (capture){graph ? graph : make_graph(), !graph, mode, pthread_self()};
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  CALL_OR_FAIL();
  return begin(hStream, NULL, mode);
}

CUresult cuStreamBeginCaptureToGraph(CUstream hStream, CUgraph hGraph,
                                     const CUgraphNode* dependencies,
                                     const CUgraphEdgeData* dependencyData, size_t numDependencies,
                                     CUstreamCaptureMode mode) {
  CALL_OR_FAIL();
  return begin(hStream, hGraph, mode);
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* phGraph) {
  CALL_OR_FAIL();
  capture* ending = hStream->capture;
  CHECK(ending != NULL);
  for (CUstream stream = all_streams; stream; stream = stream->next) {
    if (stream->capture == ending) stream->capture = NULL;
  }
  capture ended = *ending;
  free(ending);
  if (ended.is_invalid && ended.owns_graph) release_graph(ended.graph);
  if (phGraph) *phGraph = ended.is_invalid ? NULL : ended.graph;
  return ended.is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus* captureStatus) {
  CALL_OR_FAIL();
  const capture* own = resolve_stream(hStream)->capture;
  *captureStatus = !own              ? CU_STREAM_CAPTURE_STATUS_NONE
                   : own->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                     : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}
