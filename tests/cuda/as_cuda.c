// Lets JAX's CPU backend call a CUDA handler as the CUDA backend would, on the stand-in driver.

#include "check.h"
#include "cuda/stand_in.h"
#include "xla/abi.h"

enum { MAX_HANDLERS = 32, MAX_BUFFERS = 256 };

typedef xla_error* handler(xla_frame* frame);

static handler* handlers[MAX_HANDLERS];
static bool is_capturable[MAX_HANDLERS];

// XLA runs a CPU's calls side by side, and a GPU's one after another.
static pthread_mutex_t streams[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static xla_error* give_stream(xla_stream_args* args) {
  args->stream = stand_in_stream(0);
  return NULL;
}

static xla_buffers lend(xla_buffers on_host, xla_buffer* buffers, void** items) {
  static const size_t sizes[] = {
      [XLA_PRED] = 1, [XLA_S8] = 1,   [XLA_U8] = 1,  [XLA_S16] = 2, [XLA_U16] = 2,
      [XLA_F16] = 2,  [XLA_BF16] = 2, [XLA_S32] = 4, [XLA_U32] = 4, [XLA_F32] = 4,
      [XLA_S64] = 8,  [XLA_U64] = 8,  [XLA_F64] = 8};
  CHECK(on_host.count <= MAX_BUFFERS);
  for (int64_t i = 0; i < on_host.count; i++) {
    xla_buffer* buffer = items[i] = &buffers[i];
    *buffer = *(xla_buffer*)on_host.items[i];
    size_t bytes = sizes[buffer->dtype];
    for (int64_t axis = 0; axis < buffer->rank; axis++) bytes *= (size_t)buffer->dims[axis];
    buffer->data = stand_in_lend(buffer->data, bytes);
  }
  on_host.items = items;
  return on_host;
}

static void take_back(xla_buffers lent) {
  for (int64_t i = 0; i < lent.count; i++) stand_in_take_back(((xla_buffer*)lent.items[i])->data);
}

static xla_error* execute(int index, xla_frame frame) {
  xla_buffer buffers[2][MAX_BUFFERS];
  void* items[2][MAX_BUFFERS];
  frame.operands = lend(frame.operands, buffers[0], items[0]);
  frame.results = lend(frame.results, buffers[1], items[1]);
  cu_stream stream = stand_in_stream(0);

  xla_error* error = NULL;
  for (frame.stage = XLA_PREPARE; !error && frame.stage <= XLA_EXECUTE; frame.stage++) {
    bool captures = is_capturable[index] && frame.stage == XLA_EXECUTE;
    if (captures) stand_in_begin_capture(stream);
    error = handlers[index](&frame);
    if (captures) stand_in_end_capture(stream);
    if (captures && !error) stand_in_replay(stream);
  }
  stand_in_finish(stream);
  take_back(frame.operands);
  take_back(frame.results);
  return error;
}

static xla_error* serve(int index, xla_frame* frame) {
  xla_extension* question = frame->header.extensions;
  if (question && question->type == XLA_METADATA_EXTENSION) {
    xla_error* error = handlers[index](frame);
    xla_metadata* metadata = ((xla_metadata_extension*)question)->metadata;
    is_capturable[index] = metadata->traits & XLA_CAPTURABLE;
    metadata->traits = 0;
    return error;
  }
  if (frame->stage != XLA_EXECUTE) return handlers[index](frame);

  xla_ordinal_args device = {{sizeof device}, frame->context};
  CHECK(!frame->api->get_ordinal(&device));
  xla_api api = *frame->api;
  api.get_stream = give_stream;
  xla_frame own = *frame;
  own.api = &api;
  stand_in_enter(device.ordinal);
  pthread_mutex_lock(&streams[device.ordinal]);
  xla_error* error = execute(index, own);
  pthread_mutex_unlock(&streams[device.ordinal]);
  stand_in_leave();
  return error;
}

// XLA passes a handler nothing of its own, so each needs a function.
#define EIGHT(X, high) \
  X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EVERY_OCTAL(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
#define DEFINE(index)                                 \
  static xla_error* serve_##index(xla_frame* frame) { \
    return serve(index, frame);                       \
  }
#define NAME(index) serve_##index,
EVERY_OCTAL(DEFINE)

// Returns a handler for the CPU.
handler* as_cuda(handler* for_cuda) {
  static handler* const wrappers[] = {EVERY_OCTAL(NAME)};
  static int count;
  CHECK(count < MAX_HANDLERS);
  handlers[count] = for_cuda;
  return wrappers[count++];
}
