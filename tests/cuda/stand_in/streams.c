#include "cuda/stand_in/streams.h"

#include "cuda/stand_in/capture.h"
#include "cuda/stand_in/devices.h"

// An entry in a stream's queue: work, a wait for another stream, or a host function.
typedef struct entry {
  struct entry* next;
  work* work;
  point awaited;
  CUhostFn function;
  CUstreamCallback callback;  // the older form of a function
  void* argument;
} entry;

CUstream all_streams;

// Signalled when a host function is enqueued, and when one has returned.
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

//-------------------------------------------- queues ---------------------------------------------

static CUstream add_stream(CUcontext context) {
  CUstream stream = zeroed(sizeof *stream);
  *stream = (struct CUstream_st){all_streams, context};
  return all_streams = stream;
}

CUstream resolve_stream(CUstream handle) {
  static CUstream defaults[NUM_DEVICES];
  if ((uintptr_t)handle > 2) return handle;  // the others are CU_STREAM_LEGACY and _PER_THREAD
  CUcontext context = current_context();
  if (!defaults[context->device]) defaults[context->device] = add_stream(context);
  return defaults[context->device];
}

point end_of(CUstream stream) {
  return (point){stream, stream->enqueued};
}

static void push(CUstream stream, entry added) {
  entry* kept = memcpy(zeroed(sizeof added), &added, sizeof added);
  *(stream->first ? &stream->last->next : &stream->first) = kept;
  stream->last = kept;
  stream->enqueued++;
}

static void pop(CUstream stream) {
  entry* first = stream->first;
  stream->first = first->next;
  stream->done++;
  release_work(first->work);
  free(first);
}

CUresult enqueue_work(CUstream stream, work* item) {
  stream = resolve_stream(stream);
  if (is_watched && stream->context != current_context())
    STOP("work is given to another context's stream");
  if (stream->capture) return capture_work(stream->capture, item);
  push(stream, (entry){.work = item});
  return CUDA_SUCCESS;
}

void enqueue_wait(CUstream stream, point awaited) {
  push(stream, (entry){.awaited = awaited});
}

// NOLINTNEXTLINE(misc-no-recursion): one stream may wait for another
bool try_to_reach(point goal) {
  while (goal.stream && goal.stream->done < goal.position) {
    const entry* first = goal.stream->first;
    if (first->function || first->callback || !try_to_reach(first->awaited)) return false;
    perform_work(first->work);
    pop(goal.stream);
  }
  return true;
}

void wait_for(point goal) {
  counts.waits += is_watched;
  while (!try_to_reach(goal)) pthread_cond_wait(&changed, &driver_mutex);
}

//---------------------------------------- host functions -----------------------------------------

// Where each is, in the order of their arrival. So none has to wait for a later one.
static LIST(point) pending;
static size_t num_served;

static void* serve_host_functions(void* unused) {
  pthread_mutex_lock(&driver_mutex);
  for (;; num_served++) {
    while (num_served == pending.count) {
      num_served = pending.count = 0;
      pthread_cond_wait(&changed, &driver_mutex);
    }
    point place = pending.items[num_served];
    CHECK(try_to_reach(place));
    entry due = *place.stream->first;

    pthread_mutex_unlock(&driver_mutex);
    if (due.function) due.function(due.argument);
    if (due.callback) due.callback(place.stream, CUDA_SUCCESS, due.argument);
    pthread_mutex_lock(&driver_mutex);
    pop(place.stream);
    pthread_cond_broadcast(&changed);
  }
  return NULL;
}

static CUresult enqueue_host_function(CUstream stream, entry added) {
  static bool has_thread;
  if (!has_thread) pthread_detach(start_thread(serve_host_functions, NULL));
  has_thread = true;

  stream = resolve_stream(stream);
  if (stream->capture) STOP("a host function in a graph is not supported");
  APPEND(pending, end_of(stream));
  push(stream, added);
  pthread_cond_broadcast(&changed);
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void* userData) {
  CALL_OR_FAIL();
  return enqueue_host_function(hStream, (entry){.function = fn, .argument = userData});
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void* userData,
                             unsigned flags) {
  CALL_OR_FAIL();
  return enqueue_host_function(hStream, (entry){.callback = callback, .argument = userData});
}

//-------------------------------------------- calls ----------------------------------------------

// No stream is ordered against the default one, whatever its flags.
CUresult cuStreamCreateWithPriority(CUstream* phStream, unsigned flags, int priority) {
  CALL_OR_FAIL();
  *phStream = add_stream(current_context());
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* phStream, unsigned Flags) {
  return cuStreamCreateWithPriority(phStream, Flags, 0);
}

CUresult cuStreamDestroy(CUstream hStream) {
  CALL();
  try_to_reach(end_of(hStream));
  return result;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext* pctx) {
  CALL_OR_FAIL();
  *pctx = resolve_stream(hStream)->context;
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream hStream) {
  CALL_OR_FAIL();
  return try_to_reach(end_of(resolve_stream(hStream))) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamSynchronize(CUstream hStream) {
  CALL_OR_FAIL();
  CUstream stream = resolve_stream(hStream);
  CHECK(!is_watched || stream->context == current_context());
  result = stream->capture ? invalidate(stream->capture) : check_safe_to_block();
  if (!result) wait_for(end_of(stream));
  return result;
}

// This waits for every stream, so no capture in the context survives it, on any thread.
CUresult cuCtxSynchronize(void) {
  CALL_OR_FAIL();
  for (CUstream stream = all_streams; stream; stream = stream->next) {
    if (stream->context == current_context() && stream->capture)
      result = invalidate(stream->capture);
  }
  for (CUstream stream = all_streams; !result && stream; stream = stream->next) {
    if (stream->context == current_context()) wait_for(end_of(stream));
  }
  return result;
}
