#include "cuda/staging.h"

#include <stdatomic.h>
#include <string.h>

#include "base/dtype.h"
#include "base/parallel.h"
#include "cuda/batched_copy.h"
#include "cuda/slots.h"

enum {
  MIN_MIRRORED_BYTES = 1 << 16,     // smaller in-place arrays are copied whole
  MIN_COPY_ENGINE_BYTES = 1 << 18,  // the least that is worth a cuMemcpy call of its own
  CHUNK_NANOS = 30,                 // roughly, to compare one chunk
};

// Where an array lives on the host: in its own part of the staging area (STAGED), in a part that an
// input and its output share (IN_PLACE), or likewise shared but in the mirror (MIRRORED).
typedef enum mode { STAGED, IN_PLACE, MIRRORED } mode;

// How one call's arrays get to the host and back. The lists have the inputs, then the outputs.
typedef struct transfer_plan {
  size_t num_inputs;
  size_t count;
  shoal_buffer on_host[SHOAL_MAX_BUFFERS];  // the arrays as the hook sees them
  struct transfer {
    uint8_t* on_device;
    size_t bytes;
    size_t offset;  // in bytes, into the staging area or the mirror
    mode mode;
  } transfers[SHOAL_MAX_BUFFERS];
  shoal_slot_plan slot_plan;
  shoal_slot* slot;
  shoal_batched_copy copy;
} transfer_plan;

size_t shoal_buffer_bytes(const shoal_buffer* buffer) {
  bool is_half = buffer->dtype == SHOAL_FLOAT16 || buffer->dtype == SHOAL_BFLOAT16;
  return buffer->count * (is_half ? 2 : shoal_dtype_size(buffer->dtype));
}

//------------------------------------------- planning --------------------------------------------

// Reserves whole chunks for `bytes` at the end of an area, and returns their offset.
static size_t reserve(size_t* used, size_t bytes) {
  size_t offset = *used;
  *used += (bytes + SHOAL_CHUNK_BYTES - 1) / SHOAL_CHUNK_BYTES * SHOAL_CHUNK_BYTES;
  return offset;
}

// Returns whether the input and the output at `index` are the same buffer.
static bool is_in_place(const shoal_op_call* call, size_t index) {
  if (index >= call->num_inputs || index >= call->num_outputs) return false;
  const shoal_buffer* input = &call->inputs[index];
  const shoal_buffer* output = &call->outputs[index];
  return input->data && input->data == output->data &&
         shoal_buffer_bytes(input) == shoal_buffer_bytes(output);
}

// Gives each array a mode and an offset, and adds up the memory that the call needs.
static void plan_transfers(transfer_plan* self, const shoal_op_call* call) {
  self->num_inputs = call->num_inputs;
  self->count = call->num_inputs + call->num_outputs;
  self->slot_plan = (shoal_slot_plan){0};
  size_t num_mirrored = 0;
  for (size_t i = 0; i < self->count; i++) {
    bool is_input = i < call->num_inputs;
    size_t index = is_input ? i : i - call->num_inputs;
    self->on_host[i] = (is_input ? call->inputs : call->outputs)[index];
    struct transfer* transfer = &self->transfers[i];
    *transfer = (struct transfer){self->on_host[i].data, shoal_buffer_bytes(&self->on_host[i])};
    transfer->mode = is_in_place(call, index) ? IN_PLACE : STAGED;

    if (transfer->mode == IN_PLACE && !is_input) {
      *transfer = self->transfers[index];
    } else if (transfer->mode == IN_PLACE && transfer->bytes >= MIN_MIRRORED_BYTES &&
               (uintptr_t)transfer->on_device % 16 == 0 && num_mirrored < SHOAL_MAX_MIRRORED) {
      transfer->mode = MIRRORED;
      transfer->offset = reserve(&self->slot_plan.mirror_bytes, transfer->bytes);
      self->slot_plan.mirrored[num_mirrored++] = transfer->bytes;
    } else {
      transfer->offset = reserve(&self->slot_plan.staging_bytes, transfer->bytes);
    }
  }
}

// Plans a call, loads the copy kernel, acquires a slot and points the host's arrays into it.
static shoal_status begin(transfer_plan* self, shoal_device* device, const shoal_op_call* call,
                          shoal_error* error) {
  plan_transfers(self, call);
  self->copy.stream = call->stream;
  self->copy.count = 0;
  shoal_status status = shoal_batched_copy_load(device, &self->copy.module, error);
  if (!status) {
    status = shoal_slot_acquire(device, &self->slot_plan, call->stream, &self->slot, error);
  }
  for (size_t i = 0; !status && i < self->count; i++) {
    const struct transfer* transfer = &self->transfers[i];
    uint8_t* area = transfer->mode == MIRRORED ? self->slot->working : self->slot->staging;
    self->on_host[i].data = area + transfer->offset;
  }
  return status;
}

shoal_status shoal_staging_reserve(shoal_device* device, const shoal_op_call* call,
                                   shoal_error* error) {
  transfer_plan self;
  shoal_status status = begin(&self, device, call, error);
  return status ? status : shoal_slot_release(device, self.slot, call->stream, error);
}

// Returns how many of an array's bytes are mirrored: its whole chunks. The rest is always copied.
static size_t mirrored_bytes(const struct transfer* transfer) {
  return transfer->mode == MIRRORED ? transfer->bytes / SHOAL_CHUNK_BYTES * SHOAL_CHUNK_BYTES : 0;
}

//---------------------------------------- device to host -----------------------------------------

// Copies the inputs to the host, and waits for them.
static shoal_status copy_to_host(transfer_plan* self, shoal_error* error) {
  const shoal_slot* slot = self->slot;
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < self->num_inputs; i++) {
    const struct transfer* transfer = &self->transfers[i];
    uint8_t* on_host = self->on_host[i].data;
    size_t head = mirrored_bytes(transfer);
    if (head) {
      shoal_copy_region changes = {transfer->on_device, on_host, head,
                                   slot->shadow + transfer->offset,
                                   slot->previous + transfer->offset};
      status = shoal_batched_copy_add(&self->copy, changes, error);
    }
    if (status || head == transfer->bytes) continue;
    shoal_copy_region rest = {transfer->on_device + head, on_host + head, transfer->bytes - head};
    status = shoal_batched_copy_add(&self->copy, rest, error);
  }
  if (!status) status = shoal_batched_copy_flush(&self->copy, error);
  if (!status) status = SHOAL_CUDA(error, cuEventRecord, slot->event, self->copy.stream);
  return status ? status : SHOAL_CUDA(error, cuEventSynchronize, slot->event);
}

//---------------------------------------- host to device -----------------------------------------

// The context of a parallel comparison of one mirrored array.
typedef struct comparison {
  const uint8_t* working;
  uint8_t* previous;
  uint32_t* changed;  // the indices of the chunks that differ, in any order
  atomic_size_t num_changed;
} comparison;

// Lists the chunks of a range in which `working` differs from `previous`, and updates `previous`.
static void compare_range(void* context, int thread_index, size_t begin, size_t end) {
  enum { BURST = 512 };  // changed chunks to collect per update of the shared count
  (void)thread_index;
  comparison* self = context;
  for (size_t chunk = begin; chunk < end;) {
    uint32_t found[BURST];
    size_t count = 0;
    for (; chunk < end && count < BURST; chunk++) {
      size_t offset = chunk * SHOAL_CHUNK_BYTES;
      if (memcmp(self->previous + offset, self->working + offset, SHOAL_CHUNK_BYTES) == 0) continue;
      memcpy(self->previous + offset, self->working + offset, SHOAL_CHUNK_BYTES);
      found[count++] = (uint32_t)chunk;
    }
    memcpy(self->changed + atomic_fetch_add(&self->num_changed, count), found,
           count * sizeof *found);
  }
}

// Returns the copy that uploads the chunks of a mirrored array that the host has changed.
static shoal_copy_region find_changes(const shoal_slot* slot, const struct transfer* transfer,
                                      int cores) {
  size_t offset = transfer->offset;
  comparison self = {slot->working + offset, slot->previous + offset,
                     slot->chunks + offset / SHOAL_CHUNK_BYTES};
  shoal_parallel_for(transfer->bytes / SHOAL_CHUNK_BYTES, 0, CHUNK_NANOS, cores, compare_range,
                     &self);
  return (shoal_copy_region){self.working, transfer->on_device,
                             atomic_load(&self.num_changed) * SHOAL_CHUNK_BYTES,
                             slot->shadow + offset, .chunks = self.changed};
}

// Enqueues the copies of the outputs to the device, without waiting. The largest goes by the copy
// engine if it is large enough, and the others by the batched copy.
static shoal_status copy_to_device(transfer_plan* self, int cores, shoal_error* error) {
  shoal_copy_region largest = {0};
  shoal_status status = SHOAL_OK;
  for (size_t i = self->num_inputs; !status && i < self->count; i++) {
    const struct transfer* transfer = &self->transfers[i];
    size_t head = mirrored_bytes(transfer);
    if (head) {
      status =
          shoal_batched_copy_add(&self->copy, find_changes(self->slot, transfer, cores), error);
    }
    if (status || head == transfer->bytes) continue;

    shoal_copy_region rest = {(uint8_t*)self->on_host[i].data + head, transfer->on_device + head,
                              transfer->bytes - head};
    bool is_largest = rest.bytes >= MIN_COPY_ENGINE_BYTES && rest.bytes > largest.bytes;
    status = shoal_batched_copy_add(&self->copy, is_largest ? largest : rest, error);
    if (is_largest) largest = rest;
  }
  if (!status && largest.bytes) {
    status = SHOAL_CUDA(error, cuMemcpyHtoDAsync_v2, (cu_address)largest.to, largest.from,
                        largest.bytes, self->copy.stream);
  }
  return status ? status : shoal_batched_copy_flush(&self->copy, error);
}

//------------------------------------------ a whole call -----------------------------------------

shoal_status shoal_staging_run(shoal_device* device, shoal_op_call* call, shoal_op_fn* hook,
                               shoal_error* error) {
  transfer_plan self;
  shoal_status status = begin(&self, device, call, error);
  if (status) return status;

  status = copy_to_host(&self, error);
  bool is_reusable = !status;
  if (!status) {
    shoal_op_call on_device = *call;
    call->inputs = self.on_host;
    call->outputs = self.on_host + self.num_inputs;
    call->is_cuda = false;
    call->stream = NULL;
    status = hook(call, error);
    *call = on_device;
    is_reusable = !self.slot_plan.mirror_bytes;  // a mirror's copies differ until copy_to_device
  }
  if (!status) {
    status = copy_to_device(&self, device->cores, error);
    is_reusable = !status;
  }

  if (!is_reusable) {
    shoal_slot_destroy(self.slot, call->stream);
    return status;
  }
  shoal_status released =
      shoal_slot_release(device, self.slot, call->stream, status ? NULL : error);
  return status ? status : released;
}
