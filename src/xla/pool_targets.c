#include "xla/pool_targets.h"

#include <string.h>

#include "engine/layout.h"
#include "engine/pool_internal.h"
#include "xla/frame.h"
#include "xla/handles.h"

// The pool's patience is for Python's sake; nobody can interrupt a compiled program.
#define PERSIST(status, call) \
  do {                        \
    (status) = (call);        \
  } while ((status) == SHOAL_TIMEOUT)

typedef shoal_status pool_call(shoal_pool* pool, const xla_frame* frame, shoal_error* error);

//------------------------------------------- buffers ---------------------------------------------

// Any handle can arrive in any program, so every buffer is checked against the pool on every call.
static shoal_status fail_mismatch(shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "this handle's pool does not fit the function that it was passed to: they "
                    "differ in env, num_envs, batch_size or autoreset");
}

typedef struct step_operands {
  shoal_array actions;
  shoal_array env_ids;
} step_operands;

static bool read_operands(const shoal_pool_spec* spec, const xla_frame* frame, step_operands* in) {
  size_t rows = spec->num_envs;
  in->env_ids = (shoal_array){0};
  if (frame->operands.count > 2) {
    shoal_buffer ids = shoal_xla_buffer(&frame->operands, 2);
    if (ids.rank != 1 || !ids.dtype) return false;
    rows = (size_t)ids.dims[0];
    in->env_ids = (shoal_array){ids.data, ids.dtype, rows};
  }
  shoal_buffer actions = shoal_xla_buffer(&frame->operands, 1);
  in->actions = (shoal_array){actions.data, actions.dtype, rows};
  return shoal_field_matches(&spec->layout.action, rows, actions.rank, actions.dims);
}

// Walks over a call's results, and remembers if any was not as expected.
typedef struct result_reader {
  const xla_buffers* results;
  int64_t next;
  size_t rows;
  bool fits;
} result_reader;

static void* take_column(result_reader* reader, shoal_dtype dtype) {
  shoal_buffer buffer = shoal_xla_buffer(reader->results, reader->next++);
  reader->fits &=
      buffer.dtype == dtype && buffer.rank == 1 && (size_t)buffer.dims[0] == reader->rows;
  return buffer.data;
}

static void take_outputs(result_reader* reader, const shoal_pool_spec* spec, bool narrow,
                         void** arrays) {
  for (size_t i = 0; i < spec->num_outputs; i++) {
    const shoal_field* field = &spec->layout.outputs[i];
    shoal_buffer buffer = shoal_xla_buffer(reader->results, reader->next++);
    reader->fits &= buffer.dtype == (narrow ? shoal_dtype_narrowed(field->dtype) : field->dtype) &&
                    shoal_field_matches(field, reader->rows, buffer.rank, buffer.dims);
    arrays[i] = buffer.data;
  }
}

typedef struct step_results {
  shoal_timestep timestep;
  void* outputs[SHOAL_MAX_FIELDS];
  void* final_outputs[SHOAL_MAX_FIELDS];
} step_results;

static bool read_results(const shoal_pool_spec* spec, const xla_frame* frame, size_t rows,
                         bool with_ids, step_results* results) {
  result_reader reader = {&frame->results, 1, rows, true};
  shoal_timestep* out = &results->timestep;
  *out = (shoal_timestep){.outputs = results->outputs};
  out->reward = take_column(&reader, SHOAL_FLOAT32);
  out->terminated = take_column(&reader, SHOAL_BOOL);
  out->truncated = take_column(&reader, SHOAL_BOOL);
  out->elapsed_step = take_column(&reader, SHOAL_INT32);

  // a program traced with x64 off asks for 32-bit outputs
  for (size_t i = 0; i < spec->num_outputs; i++) {
    shoal_dtype asked = shoal_xla_buffer(&frame->results, reader.next + (int64_t)i).dtype;
    out->narrow |= asked != spec->layout.outputs[i].dtype;
  }
  take_outputs(&reader, spec, out->narrow, results->outputs);
  if (spec->autoreset == SHOAL_SAME_STEP) {
    take_outputs(&reader, spec, out->narrow, results->final_outputs);
    out->final_outputs = results->final_outputs;
  }
  if (with_ids) out->env_id = take_column(&reader, SHOAL_INT32);
  return reader.fits && reader.next == frame->results.count;
}

//-------------------------------------------- calls ----------------------------------------------

static shoal_status send(shoal_pool* pool, const xla_frame* frame, shoal_error* error) {
  step_operands in;
  if (!read_operands(shoal_pool_describe(pool), frame, &in)) return fail_mismatch(error);
  shoal_status status = SHOAL_OK;
  PERSIST(status, shoal_pool_send(pool, in.actions, in.env_ids, error));
  return status;
}

static shoal_status recv(shoal_pool* pool, const xla_frame* frame, shoal_error* error) {
  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  step_results out;
  if (!read_results(spec, frame, spec->batch_size, true, &out)) return fail_mismatch(error);
  shoal_status status = SHOAL_OK;
  PERSIST(status, shoal_pool_recv(pool, 0, &out.timestep, error));
  return status;
}

static shoal_status step(shoal_pool* pool, const xla_frame* frame, shoal_error* error) {
  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  bool is_async = spec->batch_size < spec->num_envs;
  step_operands in;
  step_results out;
  if (!read_operands(spec, frame, &in) ||
      !read_results(spec, frame, is_async ? spec->batch_size : in.actions.rows, is_async, &out)) {
    return fail_mismatch(error);
  }

  shoal_status status = SHOAL_OK;
  if (is_async) {
    PERSIST(status, shoal_pool_send_before_recv(pool, in.actions, in.env_ids, error));
    if (!status) PERSIST(status, shoal_pool_recv(pool, 0, &out.timestep, error));
  } else {
    PERSIST(status, shoal_pool_step(pool, in.actions, in.env_ids, &out.timestep, error));
  }
  return status;
}

static bool is_handle(shoal_buffer buffer) {
  return buffer.dtype == SHOAL_UINT32 && buffer.rank == 1 && buffer.dims[0] == 2;
}

static inline shoal_status with_pool(const xla_frame* frame, pool_call* call, shoal_error* error) {
  shoal_buffer given = shoal_xla_buffer(&frame->operands, 0);
  shoal_buffer returned = shoal_xla_buffer(&frame->results, 0);
  if (!is_handle(given) || !is_handle(returned)) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "a handle is one uint32[2], and its calls cannot be vmapped; use one pool "
                      "with more envs instead");
  }
  shoal_handle handle;
  memcpy(&handle, given.data, sizeof handle);
  memcpy(returned.data, &handle, sizeof handle);

  shoal_pool* pool = shoal_handle_borrow(handle);
  if (!pool) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "this handle names no pool: its pool was closed or garbage-collected, or it "
                      "did not come from xla() in this process");
  }
  shoal_status status = call(pool, frame, error);
  shoal_handle_return(handle);
  return status;
}

#define DEFINE_HANDLER(call)                                                    \
  static shoal_status call##_body(const xla_frame* frame, shoal_error* error) { \
    return with_pool(frame, call, error);                                       \
  }                                                                             \
  static xla_error* call##_handler(xla_frame* frame) {                          \
    return shoal_xla_serve(frame, call##_body);                                 \
  }

DEFINE_HANDLER(send)
DEFINE_HANDLER(recv)
DEFINE_HANDLER(step)

const shoal_xla_target* shoal_pool_target(const char* call) {
  static const shoal_xla_target send_target = {"shoal_pool_send_v1", (void (*)(void))send_handler};
  static const shoal_xla_target recv_target = {"shoal_pool_recv_v1", (void (*)(void))recv_handler};
  static const shoal_xla_target step_target = {"shoal_pool_step_v1", (void (*)(void))step_handler};
  if (strcmp(call, "send") == 0) return &send_target;
  if (strcmp(call, "recv") == 0) return &recv_target;
  return strcmp(call, "step") == 0 ? &step_target : NULL;
}
