// Hand-built call frames and a fake XLA runtime, so that C tests can run the handlers under the
// sanitizers.

#ifndef SHOAL_TESTS_FRAMES_H_
#define SHOAL_TESTS_FRAMES_H_

#include "check.h"
#include "xla/targets.h"

enum { MAX_ITEMS = 200 };

// The parts of one call. Zero it, and add its attributes and buffers: operands before results.
typedef struct frame_parts {
  const char* target;
  bool is_cuda;
  void* stream;
  int ordinal;

  int64_t num_operands;
  int64_t num_buffers;
  xla_buffer buffers[MAX_ITEMS];
  int64_t dims[MAX_ITEMS][2];

  int64_t num_attributes;
  int kinds[8];
  xla_text names[8];
  xla_text texts[8];
  xla_scalar scalars[8];
} frame_parts;

// Adds a buffer of rank 1 or, with `columns`, of rank 2.
static inline void add_result(frame_parts* call, int dtype, void* data, int64_t rows,
                              int64_t columns) {
  int64_t* dims = call->dims[call->num_buffers];
  dims[0] = rows;
  dims[1] = columns;
  call->buffers[call->num_buffers++] = (xla_buffer){{0}, dtype, data, columns ? 2 : 1, dims};
}

static inline void add_operand(frame_parts* call, int dtype, void* data, int64_t rows,
                               int64_t columns) {
  add_result(call, dtype, data, rows, columns);
  call->num_operands++;
}

static inline void add_bytes(frame_parts* call, const char* name, const void* bytes, size_t size) {
  call->kinds[call->num_attributes] = XLA_TEXT_ATTRIBUTE;
  call->names[call->num_attributes] = (xla_text){name, strlen(name)};
  call->texts[call->num_attributes++] = (xla_text){bytes, size};
}

static inline void add_text(frame_parts* call, const char* name, const char* text) {
  add_bytes(call, name, text, strlen(text));
}

static inline void add_scalar(frame_parts* call, const char* name, int dtype, void* value) {
  call->scalars[call->num_attributes] = (xla_scalar){dtype, value};
  add_text(call, name, "");
  call->kinds[call->num_attributes - 1] = XLA_SCALAR_ATTRIBUTE;
}

//----------------------------------------- the runtime -------------------------------------------

static _Thread_local shoal_error last_error;
static _Thread_local int current_stage;

static inline xla_error* keep_error(xla_error_args* args) {
  shoal_fail(&last_error, SHOAL_OK, "%s", args->message);
  return (xla_error*)&last_error;
}

static inline void discard_error(xla_discard_args* args) {
  CHECK(args->error == (xla_error*)&last_error);
}

static inline xla_error* get_stream(xla_stream_args* args) {
  const frame_parts* call = args->context;
  CHECK(call->is_cuda && current_stage >= XLA_INITIALIZE);
  args->stream = call->stream;
  return call->stream ? NULL : (xla_error*)&last_error;
}

static inline xla_error* get_ordinal(xla_ordinal_args* args) {
  args->ordinal = ((const frame_parts*)args->context)->ordinal;
  return args->ordinal < 0 ? (xla_error*)&last_error : NULL;
}

static inline xla_error* send_frame(const char* target, bool is_cuda, xla_frame* frame) {
  const shoal_xla_target* found = shoal_xla_target_find(target);
  return ((xla_error * (*)(xla_frame*))(is_cuda ? found->cuda : found->cpu))(frame);
}

// Runs one stage, and returns the error's message or NULL. Instantiate gets no buffers.
static inline const char* run_stage(frame_parts* call, int stage) {
  static const xla_api api = {.create_error = keep_error,
                              .discard_error = discard_error,
                              .get_stream = get_stream,
                              .get_ordinal = get_ordinal};
  int kinds[MAX_ITEMS];
  void* buffers[MAX_ITEMS];
  for (int64_t i = 0; i < call->num_buffers; i++) {
    kinds[i] = XLA_BUFFER_OPERAND;
    buffers[i] = &call->buffers[i];
  }
  xla_text* names[8];
  void* values[8];
  for (int64_t i = 0; i < call->num_attributes; i++) {
    names[i] = &call->names[i];
    values[i] =
        call->kinds[i] == XLA_TEXT_ATTRIBUTE ? (void*)&call->texts[i] : (void*)&call->scalars[i];
  }

  xla_frame frame = {{0},
                     &api,
                     call,
                     stage,
                     .attributes = {{0}, call->num_attributes, call->kinds, names, values}};
  if (stage != XLA_INSTANTIATE) {
    frame.operands = (xla_buffers){{0}, call->num_operands, kinds, buffers};
    frame.results = (xla_buffers){
        {0}, call->num_buffers - call->num_operands, kinds, buffers + call->num_operands};
  }
  current_stage = stage;
  return send_frame(call->target, call->is_cuda, &frame) ? last_error.message : NULL;
}

// Runs the stages that XLA would, up to the first that fails.
static inline const char* run_stages(frame_parts* call) {
  const char* message = run_stage(call, XLA_INSTANTIATE);
  for (int stage = call->is_cuda ? XLA_PREPARE : XLA_EXECUTE; !message && stage <= XLA_EXECUTE;
       stage++) {
    message = run_stage(call, stage);
  }
  return message;
}

// Returns whether there is a message, and it contains `words`.
static inline bool says(const char* message, const char* words) {
  return message && strstr(message, words);
}

#endif  // SHOAL_TESTS_FRAMES_H_
