#include "xla/pure_targets.h"

#include <string.h>

#include "xla/recipes.h"
#include "xla/timestep.h"

// One call, while its buffers are being read.
typedef struct request {
  const shoal_batch* batch;
  shoal_cursor operands;
  shoal_cursor results;
  shoal_pure_call call;
  shoal_xla_timestep timestep;
} request;

//------------------------------------------- buffers ---------------------------------------------

static shoal_bytes attribute(const xla_frame* frame, const char* name) {
  const xla_text* text = shoal_xla_text(frame, name);
  return text ? (shoal_bytes){(const uint8_t*)text->data, text->size}
              : (shoal_bytes){(const uint8_t*)""};
}

// The phase is the last column, and has only the env axes.
static void find_env_axes(request* self, const xla_buffers* with_state) {
  shoal_buffer phase = shoal_xla_buffer(with_state, (int64_t)self->batch->num_columns - 1);
  self->operands.rank = self->results.rank = phase.rank;
  self->operands.dims = self->results.dims = phase.dims;
  self->call.rows = 1;
  for (int axis = 0; axis < phase.rank; axis++) self->call.rows *= (size_t)phase.dims[axis];
}

// Takes a buffer that has the env axes, and then some of its own with `bytes` in all.
static void* take_bytes(shoal_cursor* cursor, size_t bytes) {
  shoal_buffer buffer = shoal_xla_buffer(cursor->buffers, cursor->next++);
  size_t size = shoal_dtype_size(buffer.dtype);
  size_t alignment = bytes % 8 == 0 ? 8 : bytes % 4 == 0 ? 4 : 1;
  cursor->fits &= buffer.rank >= cursor->rank && (uintptr_t)buffer.data % alignment == 0;
  for (int axis = 0; cursor->fits && axis < buffer.rank; axis++) {
    if (axis < cursor->rank) cursor->fits = buffer.dims[axis] == cursor->dims[axis];
    if (axis >= cursor->rank) size *= (size_t)buffer.dims[axis];
  }
  cursor->fits &= size == bytes;
  return buffer.data;
}

static void take_state(const shoal_batch* batch, shoal_cursor* cursor, void** state) {
  for (size_t i = 0; i < batch->num_columns; i++)
    state[i] = take_bytes(cursor, batch->column_bytes[i]);
}

static void take_keys(request* self) {
  shoal_buffer keys = shoal_xla_buffer(self->operands.buffers, self->operands.next);
  size_t words = keys.rank ? (size_t)keys.dims[keys.rank - 1] : 0;
  self->operands.fits &= words >= 1 && words <= 4;
  self->call.keys = take_bytes(&self->operands, words * sizeof(uint32_t));
  self->call.key_words = words;
}

static void take_param(request* self, size_t index) {
  shoal_dtype dtype = shoal_xla_buffer(self->operands.buffers, self->operands.next).dtype;
  if (dtype != SHOAL_FLOAT32) dtype = SHOAL_FLOAT64;
  const void* values = take_bytes(&self->operands, shoal_dtype_size(dtype));
  self->operands.fits &= index < SHOAL_MAX_FIELDS && self->batch->env->options[index].is_param;
  if (self->operands.fits) self->call.params[index] = (shoal_array){values, dtype, self->call.rows};
}

//-------------------------------------------- calls ----------------------------------------------

static void read_reset(request* self, const xla_frame* frame) {
  find_env_axes(self, &frame->results);
  take_keys(self);
  take_state(self->batch, &self->results, self->call.state);
  shoal_take_outputs(&self->results, &self->batch->spec, &self->timestep);
}

static void read_step(request* self, const xla_frame* frame) {
  const shoal_pool_spec* spec = &self->batch->spec;
  find_env_axes(self, &frame->results);
  take_state(self->batch, &self->operands, (void**)self->call.old_state);
  shoal_buffer actions = shoal_take_shaped(&self->operands, spec->layout.action.shape);
  self->call.actions = (shoal_array){actions.data, actions.dtype, self->call.rows};

  shoal_bytes extras = attribute(frame, "extras");
  for (const uint8_t* letter = extras.data; letter < extras.data + extras.size; letter++) {
    if (*letter == 'k') {
      take_keys(self);
    } else if (*letter == 'l') {
      self->call.limits = shoal_take_column(&self->operands, SHOAL_INT32);
    } else {
      take_param(self, (size_t)*letter - 'A');
    }
  }

  take_state(self->batch, &self->results, self->call.state);
  shoal_take_timestep(&self->results, spec, &self->timestep);
  self->timestep.out.faults_ = shoal_take_column(&self->results, SHOAL_INT32);
}

static void read_observe(request* self, const xla_frame* frame) {
  find_env_axes(self, &frame->operands);
  take_state(self->batch, &self->operands, self->call.state);
  shoal_take_outputs(&self->results, &self->batch->spec, &self->timestep);
}

static shoal_status serve(const xla_frame* frame, void (*read)(request*, const xla_frame*),
                          shoal_pure_fn* run, shoal_error* error) {
  shoal_pure* pure = NULL;
  shoal_status status = shoal_recipe_find(attribute(frame, "env"), &pure, error);
  if (status) return status;
  request self = {&pure->batch, {&frame->operands, .fits = true}, {&frame->results, .fits = true}};
  read(&self, frame);
  if (!shoal_took_all(&self.operands) || !shoal_took_all(&self.results)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "this call's arrays do not fit %s", pure->batch.name);
  }
  self.call.out = self.timestep.out;
  return run(pure, &self.call, error);
}

#define DEFINE_HANDLER(call)                                                    \
  static shoal_status call##_body(const xla_frame* frame, shoal_error* error) { \
    return serve(frame, read_##call, shoal_pure_##call, error);                 \
  }                                                                             \
  SHOAL_XLA_TARGET(call, "shoal_pure_" #call "_v1")

DEFINE_HANDLER(reset)
DEFINE_HANDLER(step)
DEFINE_HANDLER(observe)

const shoal_xla_target* shoal_pure_target(const char* call) {
  if (strcmp(call, "pure_reset") == 0) return &reset_target;
  if (strcmp(call, "pure_step") == 0) return &step_target;
  return strcmp(call, "pure_observe") == 0 ? &observe_target : NULL;
}
