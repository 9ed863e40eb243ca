#include "cuda/staging.h"

#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "cuda/mover.h"
#include "cuda/slots.h"
#include "engine/model/layout.h"

enum {
  LEAST_MIRRORED_BYTES = 1 << 16,
  LEAST_COPIED_BYTES = 1 << 18,  // from here on, a copy engine is worth its own call
  CHUNK_NANOS = 30,              // roughly, to compare one
};

typedef enum way { STAGED, IN_PLACE, MIRRORED } way;

// One call's arrays, the inputs first.
typedef struct crossing {
  size_t num_inputs;
  size_t count;
  shoal_buffer on_host[SHOAL_MAX_BUFFERS];
  struct route {
    uint8_t* on_device;
    size_t bytes;
    size_t offset;  // in the staging, or in the mirror
    way way;
  } routes[SHOAL_MAX_BUFFERS];
  shoal_slot_plan plan;
  shoal_slot* slot;
  shoal_mover mover;
} crossing;

size_t shoal_buffer_bytes(const shoal_buffer* buffer) {
  bool is_half = buffer->dtype == SHOAL_FLOAT16 || buffer->dtype == SHOAL_BFLOAT16;
  return buffer->count * (is_half ? 2 : shoal_dtype_size(buffer->dtype));
}

//------------------------------------------- planning --------------------------------------------

static size_t take_room(size_t* used, size_t bytes) {
  size_t offset = *used;
  *used += (bytes + SHOAL_CHUNK_BYTES - 1) / SHOAL_CHUNK_BYTES * SHOAL_CHUNK_BYTES;
  return offset;
}

static bool is_in_place(const shoal_op_call* call, size_t index) {
  if (index >= call->num_inputs || index >= call->num_outputs) return false;
  const shoal_buffer* input = &call->inputs[index];
  const shoal_buffer* output = &call->outputs[index];
  return input->data && input->data == output->data &&
         shoal_buffer_bytes(input) == shoal_buffer_bytes(output);
}

static void plan_routes(crossing* self, const shoal_op_call* call) {
  self->num_inputs = call->num_inputs;
  self->count = call->num_inputs + call->num_outputs;
  self->plan = (shoal_slot_plan){0};
  size_t num_mirrored = 0;
  for (size_t i = 0; i < self->count; i++) {
    bool is_input = i < call->num_inputs;
    size_t index = is_input ? i : i - call->num_inputs;
    self->on_host[i] = (is_input ? call->inputs : call->outputs)[index];
    struct route* route = &self->routes[i];
    *route = (struct route){self->on_host[i].data, shoal_buffer_bytes(&self->on_host[i])};
    route->way = is_in_place(call, index) ? IN_PLACE : STAGED;

    if (route->way == IN_PLACE && !is_input) {
      *route = self->routes[index];
    } else if (route->way == IN_PLACE && route->bytes >= LEAST_MIRRORED_BYTES &&
               (uintptr_t)route->on_device % 16 == 0 && num_mirrored < SHOAL_MAX_MIRRORED) {
      route->way = MIRRORED;
      route->offset = take_room(&self->plan.mirror_bytes, route->bytes);
      self->plan.mirrored[num_mirrored++] = route->bytes;
    } else {
      route->offset = take_room(&self->plan.staging_bytes, route->bytes);
    }
  }
}

static shoal_status begin(crossing* self, shoal_device* device, const shoal_op_call* call,
                          shoal_error* error) {
  plan_routes(self, call);
  self->mover.stream = call->stream;
  self->mover.count = 0;
  shoal_status status = shoal_mover_load(device, &self->mover.module, error);
  if (!status) status = shoal_slot_take(device, &self->plan, call->stream, &self->slot, error);
  for (size_t i = 0; !status && i < self->count; i++) {
    const struct route* route = &self->routes[i];
    uint8_t* area = route->way == MIRRORED ? self->slot->working : self->slot->staging;
    self->on_host[i].data = area + route->offset;
  }
  return status;
}

shoal_status shoal_staging_reserve(shoal_device* device, const shoal_op_call* call,
                                   shoal_error* error) {
  crossing self;
  shoal_status status = begin(&self, device, call, error);
  return status ? status : shoal_slot_give(device, self.slot, call->stream, error);
}

// Returns how much of an array the mirror looks after. The rest crosses as any array does.
static size_t mirrored_bytes(const struct route* route) {
  return route->way == MIRRORED ? route->bytes / SHOAL_CHUNK_BYTES * SHOAL_CHUNK_BYTES : 0;
}

//--------------------------------------------- down ----------------------------------------------

static shoal_status bring_down(crossing* self, shoal_error* error) {
  const shoal_slot* slot = self->slot;
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < self->num_inputs; i++) {
    const struct route* route = &self->routes[i];
    uint8_t* on_host = self->on_host[i].data;
    size_t head = mirrored_bytes(route);
    if (head) {
      shoal_piece changes = {route->on_device, on_host, head, slot->shadow + route->offset,
                             slot->kept + route->offset};
      status = shoal_mover_add(&self->mover, changes, error);
    }
    if (status || head == route->bytes) continue;
    shoal_piece rest = {route->on_device + head, on_host + head, route->bytes - head};
    status = shoal_mover_add(&self->mover, rest, error);
  }
  if (!status) status = shoal_mover_flush(&self->mover, error);
  if (!status) status = SHOAL_CUDA(error, cuEventRecord, slot->event, self->mover.stream);
  return status ? status : SHOAL_CUDA(error, cuEventSynchronize, slot->event);
}

//---------------------------------------------- up -----------------------------------------------

typedef struct comparison {
  const uint8_t* working;
  uint8_t* kept;
  uint32_t* changed;
  atomic_size_t num_changed;
} comparison;

static void compare_range(void* context, int seat, size_t begin, size_t end) {
  enum { BURST = 512 };  // chunks between two visits to the shared count
  (void)seat;
  comparison* self = context;
  for (size_t chunk = begin; chunk < end;) {
    uint32_t found[BURST];
    size_t count = 0;
    for (; chunk < end && count < BURST; chunk++) {
      size_t offset = chunk * SHOAL_CHUNK_BYTES;
      if (memcmp(self->kept + offset, self->working + offset, SHOAL_CHUNK_BYTES) == 0) continue;
      memcpy(self->kept + offset, self->working + offset, SHOAL_CHUNK_BYTES);
      found[count++] = (uint32_t)chunk;
    }
    memcpy(self->changed + atomic_fetch_add(&self->num_changed, count), found,
           count * sizeof *found);
  }
}

static shoal_piece find_changes(const shoal_slot* slot, const struct route* route, int cores) {
  size_t offset = route->offset;
  comparison self = {slot->working + offset, slot->kept + offset,
                     slot->chunks + offset / SHOAL_CHUNK_BYTES};
  shoal_parallel_for(route->bytes / SHOAL_CHUNK_BYTES, CHUNK_NANOS, cores, compare_range, &self);
  return (shoal_piece){self.working, route->on_device,
                       atomic_load(&self.num_changed) * SHOAL_CHUNK_BYTES, slot->shadow + offset,
                       .chunks = self.changed};
}

static shoal_status send_up(crossing* self, int cores, shoal_error* error) {
  shoal_piece largest = {0};
  shoal_status status = SHOAL_OK;
  for (size_t i = self->num_inputs; !status && i < self->count; i++) {
    const struct route* route = &self->routes[i];
    size_t head = mirrored_bytes(route);
    if (head) status = shoal_mover_add(&self->mover, find_changes(self->slot, route, cores), error);
    if (status || head == route->bytes) continue;

    shoal_piece rest = {(uint8_t*)self->on_host[i].data + head, route->on_device + head,
                        route->bytes - head};
    bool is_largest = rest.bytes >= LEAST_COPIED_BYTES && rest.bytes > largest.bytes;
    status = shoal_mover_add(&self->mover, is_largest ? largest : rest, error);
    if (is_largest) largest = rest;
  }
  if (!status && largest.bytes) {
    status = SHOAL_CUDA(error, cuMemcpyHtoDAsync_v2, (cu_address)largest.to, largest.from,
                        largest.bytes, self->mover.stream);
  }
  return status ? status : shoal_mover_flush(&self->mover, error);
}

//--------------------------------------------- both ----------------------------------------------

shoal_status shoal_staging_run(shoal_device* device, shoal_op_call* call, shoal_op_fn* hook,
                               shoal_error* error) {
  crossing self;
  shoal_status status = begin(&self, device, call, error);
  if (status) return status;

  status = bring_down(&self, error);
  bool is_sound = !status;
  if (!status) {
    shoal_op_call on_device = *call;
    call->inputs = self.on_host;
    call->outputs = self.on_host + self.num_inputs;
    call->is_cuda = false;
    call->stream = NULL;
    status = hook(call, error);
    *call = on_device;
    is_sound = !self.plan.mirror_bytes;  // a mirror is out of step until the outputs are up
  }
  if (!status) {
    status = send_up(&self, device->cores, error);
    is_sound = !status;
  }

  if (!is_sound) {
    shoal_slot_drop(self.slot, call->stream);
    return status;
  }
  shoal_status given = shoal_slot_give(device, self.slot, call->stream, status ? NULL : error);
  return status ? status : given;
}
