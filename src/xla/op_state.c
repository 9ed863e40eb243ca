#include "xla/op_state.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/last_work.h"

// An op's constants and state on one device.
typedef struct shoal_op_state {
  struct shoal_op_state* next;
  shoal_device* gpu;  // NULL for one of the CPU's devices
  int ordinal;

  pthread_mutex_t mutex;  // serializes set-up, and calls with effects
  atomic_bool is_ready;   // set-up has succeeded
  shoal_module* module;
  shoal_buffer constants[SHOAL_MAX_DECLARED];  // on the GPU if the op runs there
  struct shoal_block* blocks;                  // the memory from shoal_op_allocate
  void* state;                                 // what set_up made
  shoal_last_work last_work;  // the enqueued work that may use the constants or the state
} shoal_op_state;

// The arguments of set_up or of tear_down.
typedef struct hook_call {
  shoal_request request;
  shoal_axes axes;
} hook_call;

void shoal_op_states_init(shoal_op_states* states, const shoal_op* op) {
  states->op = op;
  states->devices = NULL;
  pthread_mutex_init(&states->mutex, NULL);
}

// Builds the call for set_up or tear_down. For an op without `cuda` it is a call on the host even
// on a GPU, so such an op's state is in host memory.
static void make_hook_call(const shoal_op* op, const shoal_op_state* entry, void* stream,
                           hook_call* made) {
  bool is_cuda = entry->gpu && op->cuda;
  shoal_request* request = &made->request;
  shoal_request_init(request, NULL, is_cuda);
  request->call.attributes = NULL;
  request->call.constants = entry->constants;
  request->call.state = entry->state;
  request->call.device = entry->ordinal;
  request->call.stream = is_cuda ? stream : NULL;
  request->module = entry->module;
  request->axes = &made->axes;
  shoal_axes_init(&made->axes, op, NULL);
  shoal_axes_match(&made->axes, op->constants, entry->constants, shoal_count_specs(op->constants),
                   NULL);
}

// Waits for the op's work on a device, runs tear_down if set_up succeeded, and frees the memory.
static void release(const shoal_op* op, shoal_op_state* entry, bool was_set_up) {
  bool is_cuda = entry->gpu && op->cuda && !shoal_cuda.cuCtxPushCurrent_v2(entry->gpu->context);
  shoal_last_work_finish(&entry->last_work);
  if (was_set_up && op->tear_down) {
    hook_call last;
    make_hook_call(op, entry, NULL, &last);
    op->tear_down(&last.request.call);
    if (is_cuda) shoal_cuda.cuStreamSynchronize(last.request.call.stream);
  }
  shoal_blocks_free(entry->blocks);
  entry->blocks = NULL;
  entry->state = NULL;
  if (is_cuda) shoal_cuda.cuCtxPopCurrent_v2(&(cu_context){NULL});
}

// Copies a constant to the device, and points `constant` at the copy.
static shoal_status upload(const shoal_op_call* call, shoal_buffer* constant, shoal_error* error) {
  const void* on_host = constant->data;
  size_t bytes = shoal_buffer_bytes(constant);
  shoal_status status = shoal_op_allocate(call, bytes, &constant->data, error);
  if (status || !bytes) return status;
  return SHOAL_CUDA(error, cuMemcpyHtoDAsync_v2, (cu_address)constant->data, on_host, bytes,
                    call->stream);
}

// Uploads the constants and runs the op's set_up on one device. A failure undoes both.
static shoal_status set_up(const shoal_op_states* states, shoal_op_state* entry,
                           const shoal_request* request, shoal_error* error) {
  const shoal_op* op = states->op;
  memcpy(entry->constants, states->constants, sizeof entry->constants);
  entry->module = request->module;
  hook_call first;
  make_hook_call(op, entry, request->call.stream, &first);
  first.request.blocks = &entry->blocks;
  const shoal_op_call* call = &first.request.call;

  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && call->is_cuda && i < shoal_count_specs(op->constants); i++) {
    status = upload(call, &entry->constants[i], error);
  }
  if (!status && op->set_up) status = op->set_up(call, &entry->state, error);
  bool was_set_up = !status;

  // wait for set-up's work, as later calls may come on other streams
  if (!status && call->is_cuda && (entry->blocks || op->set_up)) {
    status = SHOAL_CUDA(error, cuStreamSynchronize, call->stream);
  }
  if (status && call->is_cuda) shoal_cuda.cuStreamSynchronize(call->stream);
  if (status) release(op, entry, was_set_up);
  return status;
}

// Returns a device's entry, which it adds if need be, or NULL if memory ran out.
static shoal_op_state* find(shoal_op_states* states, shoal_device* gpu, int ordinal) {
  pthread_mutex_lock(&states->mutex);
  shoal_op_state* entry = states->devices;
  while (entry && (entry->gpu != gpu || entry->ordinal != ordinal)) entry = entry->next;
  if (!entry && (entry = calloc(1, sizeof *entry))) {
    entry->next = states->devices;
    entry->gpu = gpu;
    entry->ordinal = ordinal;
    pthread_mutex_init(&entry->mutex, NULL);
    shoal_last_work_init(&entry->last_work);
    states->devices = entry;
  }
  pthread_mutex_unlock(&states->mutex);
  return entry;
}

static shoal_status set_up_once(const shoal_op_states* states, shoal_op_state* entry,
                                const shoal_request* request, shoal_error* error) {
  if (atomic_load(&entry->is_ready)) return SHOAL_OK;
  pthread_mutex_lock(&entry->mutex);
  shoal_status status =
      atomic_load(&entry->is_ready) ? SHOAL_OK : set_up(states, entry, request, error);
  atomic_store(&entry->is_ready, !status);
  pthread_mutex_unlock(&entry->mutex);
  return status;
}

shoal_status shoal_op_states_run(shoal_op_states* states, const shoal_op* op,
                                 shoal_request* request, shoal_error* error) {
  shoal_op_call* call = &request->call;
  shoal_op_state* entry = find(states, request->device, call->device);
  if (!entry) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for its state");
  shoal_status status = set_up_once(states, entry, request, error);
  if (status) return status;

  call->constants = entry->constants;
  call->state = entry->state;
  if (op->has_effects) pthread_mutex_lock(&entry->mutex);
  status = shoal_request_run(request, op, error);
  if (op->has_effects) pthread_mutex_unlock(&entry->mutex);

  // closing must wait for this work, even if the hook failed after it had enqueued some
  bool has_enqueued = call->is_cuda && op->cuda && request->frame->stage == XLA_EXECUTE;
  if (!has_enqueued || op->is_capturable || !(entry->blocks || states->op->tear_down)) {
    return status;
  }
  shoal_status recorded =
      shoal_last_work_record(&entry->last_work, call->stream, status ? NULL : error);
  return status ? status : recorded;
}

void shoal_op_states_close(shoal_op_states* states) {
  while (states->devices) {
    shoal_op_state* entry = states->devices;
    states->devices = entry->next;
    if (atomic_load(&entry->is_ready)) release(states->op, entry, true);
    pthread_mutex_destroy(&entry->mutex);
    pthread_mutex_destroy(&entry->last_work.mutex);
    free(entry);
  }
}
