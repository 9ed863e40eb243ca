#include "xla/pool_targets.h"

#include <math.h>
#include <string.h>

#include "cuda/staging.h"
#include "engine/model/array_spec.h"
#include "engine/model/host.h"
#include "engine/pool/pool_internal.h"
#include "xla/handles.h"
#include "xla/timestep.h"

typedef shoal_status pool_call(shoal_pool* pool, const shoal_op_call* call, shoal_error* error);

//------------------------------------------- buffers ---------------------------------------------

// Fails for a buffer that does not fit the pool. Any handle can arrive in any program, so every
// buffer is checked on every call.
static shoal_status fail_mismatch(shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "this handle's pool does not fit the function that it was passed to: they "
                    "differ in env, num_envs, batch_size or autoreset");
}

typedef struct step_operands {
  shoal_array actions;
  shoal_array env_ids;
} step_operands;

static bool read_operands(const shoal_batch* batch, const shoal_op_call* call, step_operands* in) {
  size_t rows = batch->spec.num_envs;
  in->env_ids = (shoal_array){0};
  if (call->num_inputs < 2) return false;
  if (call->num_inputs > 2) {
    shoal_buffer ids = call->inputs[2];
    if (ids.rank != 1 || !ids.dtype) return false;
    rows = (size_t)ids.dims[0];
    in->env_ids = (shoal_array){ids.data, ids.dtype, rows};
  }
  shoal_buffer actions = call->inputs[1];
  in->actions = (shoal_array){actions.data, actions.dtype, rows};
  return shoal_array_matches(&batch->descriptor.action, rows, actions.rank, actions.dims);
}

static bool is_lenient(const shoal_op_call* call) {
  shoal_attribute errors = call->attributes[0];
  return errors.length == strlen("deferred") && memcmp(errors.text, "deferred", errors.length) == 0;
}

static bool read_results(const shoal_batch* batch, const shoal_op_call* call, size_t rows,
                         bool with_ids, shoal_timestep_arrays* results) {
  shoal_cursor cursor = {call->outputs, call->num_outputs, 1, 1, &(int64_t){(int64_t)rows}, true};
  shoal_take_timestep(&cursor, batch, results);
  if (with_ids) results->out.env_id = shoal_take_column(&cursor, SHOAL_INT32);
  if (call->attributes[0].text) results->out.faults_ = shoal_take_column(&cursor, SHOAL_INT32);
  return shoal_took_all(&cursor);
}

// Fills the results of a refused call: a NaN reward, SHOAL_REFUSED as the fault, and otherwise
// zeros. It goes by the buffers' own sizes, as no pool may fit them.
static void write_refusal(const shoal_op_call* call) {
  for (size_t i = 1; i < call->num_outputs; i++) {
    shoal_buffer buffer = call->outputs[i];
    if (buffer.data) memset(buffer.data, 0, shoal_buffer_bytes(&buffer));
    for (size_t row = 0; buffer.data && row < buffer.count; row++) {
      if (i == 1 && buffer.dtype == SHOAL_FLOAT32) ((float*)buffer.data)[row] = NAN;
      if (i == call->num_outputs - 1 && buffer.dtype == SHOAL_INT32) {
        ((int32_t*)buffer.data)[row] = SHOAL_REFUSED;
      }
    }
  }
}

//-------------------------------------------- calls ----------------------------------------------

// Makes the first failure of a hosted env the call's error. A lenient call keeps its results.
static shoal_status raise_failure(shoal_pool* pool, const shoal_op_call* call, shoal_array env_ids,
                                  const shoal_timestep* out, shoal_error* error) {
  const shoal_host* host = pool->batch.env->host_;
  for (size_t row = 0; host && out->faults_ && row < env_ids.rows; row++) {
    if (out->faults_[row] != SHOAL_ENV_FAILED) continue;
    int32_t env = (int32_t)row;
    if (env_ids.data) {
      const uint8_t* id = (const uint8_t*)env_ids.data + row * shoal_dtype_size(env_ids.dtype);
      pool->batch.casts->convert(id, env_ids.dtype, 1, &env, SHOAL_INT32);
    }
    host->explain(host, (size_t)env, false, error);
    if (!is_lenient(call)) return SHOAL_BAD_STATE;
    shoal_pool_defer(pool, SHOAL_BAD_STATE, error);
    break;
  }
  return SHOAL_OK;
}

static shoal_status receive(shoal_pool* pool, const shoal_op_call* call, const shoal_timestep* out,
                            shoal_error* error) {
  shoal_status status = shoal_pool_recv_ex(pool, 0, out, error);
  shoal_array env_ids = {out->env_id, SHOAL_INT32, pool->batch.spec.batch_size};
  return status ? status : raise_failure(pool, call, env_ids, out, error);
}

static shoal_status send(shoal_pool* pool, const shoal_op_call* call, shoal_error* error) {
  step_operands in;
  if (!read_operands(&pool->batch, call, &in)) return fail_mismatch(error);
  shoal_call_flags flags = {.is_lenient = is_lenient(call)};
  return shoal_pool_send_ex(flags, pool, in.actions, in.env_ids, error);
}

static shoal_status recv(shoal_pool* pool, const shoal_op_call* call, shoal_error* error) {
  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  shoal_timestep_arrays out;
  if (!read_results(&pool->batch, call, spec->batch_size, true, &out)) return fail_mismatch(error);
  return receive(pool, call, &out.out, error);
}

static shoal_status step(shoal_pool* pool, const shoal_op_call* call, shoal_error* error) {
  const shoal_pool_spec* spec = shoal_pool_describe(pool);
  bool is_async = spec->batch_size < spec->num_envs;
  step_operands in;
  shoal_timestep_arrays out;
  if (!read_operands(&pool->batch, call, &in) ||
      !read_results(&pool->batch, call, is_async ? spec->batch_size : in.actions.rows, is_async,
                    &out)) {
    return fail_mismatch(error);
  }

  shoal_call_flags flags = {is_async, is_lenient(call)};
  if (is_async) {
    shoal_status status = shoal_pool_send_ex(flags, pool, in.actions, in.env_ids, error);
    return status ? status : receive(pool, call, &out.out, error);
  }
  shoal_status status = shoal_pool_step_ex(flags, pool, in.actions, in.env_ids, &out.out, error);
  in.env_ids.rows = in.actions.rows;
  return status ? status : raise_failure(pool, call, in.env_ids, &out.out, error);
}

static bool is_handle(shoal_buffer buffer) {
  return buffer.dtype == SHOAL_UINT32 && buffer.rank == 1 && buffer.dims[0] == 2;
}

// Makes a call on the pool that the first operand names, and passes the handle through.
static inline shoal_status with_pool(const shoal_op_call* call, pool_call* make,
                                     shoal_error* error) {
  if (!call->num_inputs || !call->num_outputs || !is_handle(call->inputs[0]) ||
      !is_handle(call->outputs[0])) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "a handle is one uint32[2], and its calls cannot be vmapped; use one pool "
                      "with more envs instead");
  }
  shoal_handle handle;
  memcpy(&handle, call->inputs[0].data, sizeof handle);
  memcpy(call->outputs[0].data, &handle, sizeof handle);

  shoal_pool* pool = shoal_handle_borrow(handle);
  shoal_status status =
      pool
          ? make(pool, call, error)
          : shoal_fail(error, SHOAL_BAD_VALUE,
                       "this handle names no pool: its pool was closed or garbage-collected, or it "
                       "did not come from xla() in this process");
  if (status && is_lenient(call)) {
    if (pool) shoal_pool_defer(pool, status, error);
    write_refusal(call);
    status = SHOAL_OK;
  }
  if (pool) shoal_handle_return(handle);
  return status;
}

#define DEFINE_TARGET(name)                                                         \
  static shoal_status name##_hook(const shoal_op_call* call, shoal_error* error) {  \
    return with_pool(call, name, error);                                            \
  }                                                                                 \
  static const shoal_op name##_op = {#name, .attributes = {{"errors", SHOAL_TEXT}}, \
                                     .cpu = name##_hook, .has_effects = true};      \
  SHOAL_XLA_TARGET(pool_##name, .op = &name##_op)

DEFINE_TARGET(send)
DEFINE_TARGET(recv)
DEFINE_TARGET(step)
