// What XLA does around a call, for the C tests. It uses the driver as XLA does.

#include "cuda/stand_in/devices.h"

void stand_in_enter(int device) {
  CHECK(!cuCtxPushCurrent(context_of(device)));
}

void stand_in_leave(void) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  CHECK(!cuThreadExchangeStreamCaptureMode(&mode) && mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
  CHECK(!cuCtxPopCurrent(NULL));
}

enum { NUM_STREAMS = 3 };
static CUstream streams[NUM_DEVICES][NUM_STREAMS];

static void make_streams(void) {
  for (int device = 0; device < NUM_DEVICES; device++) {
    stand_in_enter(device);
    for (int i = 0; i < NUM_STREAMS; i++)
      CHECK(!cuStreamCreate(&streams[device][i], CU_STREAM_NON_BLOCKING));
    stand_in_leave();
  }
}

CUstream stand_in_stream(int index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_streams);
  return streams[current_context()->device][index];
}

void stand_in_finish(CUstream stream) {
  CHECK(!cuStreamSynchronize(stream));
}

void stand_in_begin_capture(CUstream stream) {
  CHECK(!cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

int stand_in_end_capture(CUstream stream, int launches) {
  CUgraph graph = NULL;
  if (cuStreamEndCapture(stream, &graph)) return -1;
  CUgraphExec executable = NULL;
  size_t num_nodes = 0;
  CHECK(!cuGraphGetNodes(graph, NULL, &num_nodes) && !cuGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < launches; i++) CHECK(!cuGraphLaunch(executable, stream));
  CHECK(!cuGraphExecDestroy(executable) && !cuGraphDestroy(graph));
  return (int)num_nodes;
}
