#include "xla/op_state.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/last_work.h"

// What an op has on one device.
typedef struct shoal_op_state {
  struct shoal_op_state* next;
  shoal_device* gpu;  // NULL for one of the CPU's devices
  int ordinal;

  pthread_mutex_t turn;  // held by a call with effects, and while setting up
  atomic_bool is_ready;
  shoal_module* module;
  shoal_buffer constants[SHOAL_MAX_DECLARED];
  struct shoal_block* blocks;
  void* state;
  shoal_last_work last_work;  // that may use the constants or the state
} shoal_op_state;

// The call of set_up or of tear_down.
typedef struct hook_call {
  shoal_request request;
  shoal_axes axes;
} hook_call;

void shoal_op_states_init(shoal_op_states* states, const shoal_op* op) {
  states->op = op;
  states->devices = NULL;
  pthread_mutex_init(&states->mutex, NULL);
}

// An op without `cuda` keeps a GPU's state on the host.
static void make_hook_call(const shoal_op* op, const shoal_op_state* own, void* stream,
                           hook_call* made) {
  bool is_cuda = own->gpu && op->cuda;
  shoal_request* request = &made->request;
  shoal_request_init(request, NULL, is_cuda);
  request->call.attributes = NULL;
  request->call.constants = own->constants;
  request->call.state = own->state;
  request->call.device = own->ordinal;
  request->call.stream = is_cuda ? stream : NULL;
  request->module = own->module;
  request->axes = &made->axes;
  shoal_axes_init(&made->axes, op, NULL);
  shoal_axes_match(&made->axes, op->constants, own->constants, shoal_count_specs(op->constants),
                   NULL);
}

static void release(const shoal_op* op, shoal_op_state* own, bool was_set_up) {
  bool is_cuda = own->gpu && op->cuda && !shoal_cuda.cuCtxPushCurrent_v2(own->gpu->context);
  shoal_last_work_finish(&own->last_work);
  if (was_set_up && op->tear_down) {
    hook_call last;
    make_hook_call(op, own, NULL, &last);
    op->tear_down(&last.request.call);
    if (is_cuda) shoal_cuda.cuStreamSynchronize(last.request.call.stream);
  }
  shoal_blocks_free(own->blocks);
  own->blocks = NULL;
  own->state = NULL;
  if (is_cuda) shoal_cuda.cuCtxPopCurrent_v2(&(cu_context){NULL});
}

static shoal_status upload(const shoal_op_call* call, shoal_buffer* constant, shoal_error* error) {
  const void* on_host = constant->data;
  size_t bytes = shoal_buffer_bytes(constant);
  shoal_status status = shoal_op_allocate(call, bytes, &constant->data, error);
  if (status || !bytes) return status;
  return SHOAL_CUDA(error, cuMemcpyHtoDAsync_v2, (cu_address)constant->data, on_host, bytes,
                    call->stream);
}

static shoal_status set_up(const shoal_op_states* states, shoal_op_state* own,
                           const shoal_request* request, shoal_error* error) {
  const shoal_op* op = states->op;
  memcpy(own->constants, states->constants, sizeof own->constants);
  own->module = request->module;
  hook_call first;
  make_hook_call(op, own, request->call.stream, &first);
  first.request.blocks = &own->blocks;
  const shoal_op_call* call = &first.request.call;

  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && call->is_cuda && i < shoal_count_specs(op->constants); i++) {
    status = upload(call, &own->constants[i], error);
  }
  if (!status && op->set_up) status = op->set_up(call, &own->state, error);
  bool was_set_up = !status;

  // later calls may come on other streams
  if (!status && call->is_cuda && (own->blocks || op->set_up)) {
    status = SHOAL_CUDA(error, cuStreamSynchronize, call->stream);
  }
  if (status && call->is_cuda) shoal_cuda.cuStreamSynchronize(call->stream);
  if (status) release(op, own, was_set_up);
  return status;
}

static shoal_op_state* find(shoal_op_states* states, shoal_device* gpu, int ordinal) {
  pthread_mutex_lock(&states->mutex);
  shoal_op_state* own = states->devices;
  while (own && (own->gpu != gpu || own->ordinal != ordinal)) own = own->next;
  if (!own && (own = calloc(1, sizeof *own))) {
    own->next = states->devices;
    own->gpu = gpu;
    own->ordinal = ordinal;
    pthread_mutex_init(&own->turn, NULL);
    shoal_last_work_init(&own->last_work);
    states->devices = own;
  }
  pthread_mutex_unlock(&states->mutex);
  return own;
}

static shoal_status set_up_once(const shoal_op_states* states, shoal_op_state* own,
                                const shoal_request* request, shoal_error* error) {
  if (atomic_load(&own->is_ready)) return SHOAL_OK;
  pthread_mutex_lock(&own->turn);
  shoal_status status =
      atomic_load(&own->is_ready) ? SHOAL_OK : set_up(states, own, request, error);
  atomic_store(&own->is_ready, !status);
  pthread_mutex_unlock(&own->turn);
  return status;
}

shoal_status shoal_op_states_run(shoal_op_states* states, const shoal_op* op,
                                 shoal_request* request, shoal_error* error) {
  shoal_op_call* call = &request->call;
  shoal_op_state* own = find(states, request->device, call->device);
  if (!own) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for its state");
  shoal_status status = set_up_once(states, own, request, error);
  if (status) return status;

  call->constants = own->constants;
  call->state = own->state;
  if (op->has_effects) pthread_mutex_lock(&own->turn);
  status = shoal_request_run(request, op, error);
  if (op->has_effects) pthread_mutex_unlock(&own->turn);

  // closing must wait for this work, even if the hook failed after it had enqueued some
  bool has_enqueued = call->is_cuda && op->cuda && request->frame->stage == XLA_EXECUTE;
  if (!has_enqueued || op->is_capturable || !(own->blocks || states->op->tear_down)) return status;
  shoal_status recorded =
      shoal_last_work_record(&own->last_work, call->stream, status ? NULL : error);
  return status ? status : recorded;
}

void shoal_op_states_close(shoal_op_states* states) {
  while (states->devices) {
    shoal_op_state* own = states->devices;
    states->devices = own->next;
    if (atomic_load(&own->is_ready)) release(states->op, own, true);
    pthread_mutex_destroy(&own->turn);
    pthread_mutex_destroy(&own->last_work.mutex);
    free(own);
  }
}
