#include "xla/pure_targets.h"

#include <string.h>

#include "engine/model/options.h"
#include "engine/pure/resident.h"
#include "xla/env_keys.h"
#include "xla/option_text.h"
#include "xla/timestep.h"

enum { ENV_KEY, EXTRAS, OPTIONS, SHARED_AXES, SPARSE_FINALS };

// One call, while its buffers are being read.
typedef struct request {
  shoal_pure* pure;
  const shoal_batch* batch;
  shoal_attribute extras;
  shoal_attribute options;
  shoal_cursor operands;
  shoal_cursor results;
  shoal_pure_call call;
  bool has_params;
  double* room;

  // these come last, as they are too large to zero for every call
  shoal_timestep_arrays timestep;
  shoal_array arrays[SHOAL_MAX_ARRAY_PARAMS_];
  shoal_option reset_options[SHOAL_MAX_FIELDS];
  shoal_assignment assignment;  // for a get, the one field and the array that its values go to
  char text[SHOAL_TEXT_BYTES];  // a copy of `options`, which is split in place
} request;

//------------------------------------------- buffers ---------------------------------------------

// Takes the env axes from the phase column, which has no others.
static void find_env_axes(request* self, const shoal_cursor* with_state) {
  shoal_buffer phase =
      shoal_peek(with_state, self->batch->descriptor.num_env_columns + SHOAL_PHASE);
  self->operands.rank = self->results.rank = phase.rank;
  self->operands.dims = self->results.dims = phase.dims;
  self->call.rows = phase.count;
}

// Takes a buffer that has the env axes, and then some of its own with `bytes` in all.
static void* take_bytes(shoal_cursor* cursor, size_t bytes) {
  shoal_buffer buffer = shoal_peek(cursor, cursor->next++);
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
  for (size_t i = 0; i < batch->descriptor.num_columns; i++)
    state[i] = take_bytes(cursor, batch->column_bytes[i]);
}

static void take_keys(request* self) {
  shoal_buffer keys = shoal_peek(&self->operands, self->operands.next);
  size_t words = keys.rank ? (size_t)keys.dims[keys.rank - 1] : 0;
  self->operands.fits &= words >= 1 && words <= 4;
  self->call.keys = take_bytes(&self->operands, words * sizeof(uint32_t));
  self->call.key_words = words;
}

static shoal_array take_floats(request* self, size_t elements) {
  shoal_dtype dtype = shoal_peek(&self->operands, self->operands.next).dtype;
  if (dtype != SHOAL_FLOAT32) dtype = SHOAL_FLOAT64;
  const void* values = take_bytes(&self->operands, elements * shoal_dtype_size(dtype));
  return (shoal_array){values, dtype, self->call.rows};
}

static void take_param(request* self, size_t index) {
  self->operands.fits &= index < SHOAL_MAX_FIELDS && self->batch->env->options[index].is_param;
  self->has_params = true;
  if (self->operands.fits) self->call.params[index] = take_floats(self, 1);
}

static void take_array_param(request* self, size_t index) {
  const shoal_descriptor* descriptor = &self->batch->descriptor;
  self->operands.fits &= index < descriptor->num_array_params;
  if (!self->operands.fits) return;
  if (!self->call.arrays) self->call.arrays = memset(self->arrays, 0, sizeof self->arrays);
  self->arrays[index] = take_floats(self, shoal_array_elements(&descriptor->array_params[index]));
}

static void take_extras(request* self) {
  for (size_t i = 0; i < self->extras.length; i++) {
    uint8_t letter = (uint8_t)self->extras.text[i];
    if (letter == 'k') {
      take_keys(self);
    } else if (letter == 'l') {
      self->call.limits = shoal_take_column(&self->operands, SHOAL_INT32);
    } else if (letter == 'm') {
      self->call.mask = shoal_take_column(&self->operands, SHOAL_BOOL);
      self->operands.fits &= i == 0;
    } else if (letter >= 'A') {
      take_param(self, (size_t)letter - 'A');
    } else {
      take_array_param(self, (size_t)letter - '0');
    }
  }
}

//-------------------------------------------- calls ----------------------------------------------

static char* copy_options(request* self) {
  size_t length = self->options.length < sizeof self->text ? self->options.length : 0;
  if (length) memcpy(self->text, self->options.text, length);
  self->text[length] = '\0';
  return self->text;
}

static void take_reset_options(request* self) {
  shoal_option given[SHOAL_MAX_FIELDS];
  size_t count = shoal_text_split(copy_options(self), given, SHOAL_MAX_FIELDS);
  self->operands.fits &=
      count && !shoal_options_for_reset(self->batch->env, given, count, self->reset_options, NULL);
  self->call.reset_options = self->reset_options;
  self->has_params = true;
}

static void read_reset(request* self) {
  find_env_axes(self, &self->results);
  if (self->options.length) take_reset_options(self);
  if (self->extras.length && self->extras.text[0] == 'm') {
    take_state(self->batch, &self->operands, (void**)self->call.old_state);
  }
  take_keys(self);
  take_extras(self);
  take_state(self->batch, &self->results, self->call.state);
  shoal_take_outputs(&self->results, self->batch, &self->timestep);
  if (self->extras.length)
    self->timestep.out.faults_ = shoal_take_column(&self->results, SHOAL_INT32);
}

static void read_step(request* self) {
  find_env_axes(self, &self->results);
  take_state(self->batch, &self->operands, (void**)self->call.old_state);
  shoal_buffer actions = shoal_take_shaped(&self->operands, self->batch->descriptor.action.shape);
  self->call.actions = (shoal_array){actions.data, actions.dtype, self->call.rows};
  take_extras(self);
  take_state(self->batch, &self->results, self->call.state);
  shoal_take_timestep(&self->results, self->batch, &self->timestep);
  self->timestep.out.faults_ = shoal_take_column(&self->results, SHOAL_INT32);
}

static void read_observe(request* self) {
  find_env_axes(self, &self->operands);
  take_state(self->batch, &self->operands, self->call.state);
  shoal_take_outputs(&self->results, self->batch, &self->timestep);
}

static void read_get(request* self) {
  find_env_axes(self, &self->operands);
  take_state(self->batch, &self->operands, self->call.state);
  const shoal_named_field* field = shoal_field_find(self->batch, copy_options(self), NULL);
  if (!field) return;  // its result is then left over
  shoal_buffer values = shoal_take_shaped(&self->results, field->spec.shape);
  bool narrow = values.dtype != field->spec.dtype;
  self->results.fits &= !narrow || values.dtype == shoal_dtype_narrowed(field->spec.dtype);
  self->timestep.out = (shoal_timestep){.narrow = narrow};
  self->assignment.fields[0] = field;
  self->assignment.values[0].data = values.data;
}

static shoal_array take_values(request* self, const shoal_array_spec* field) {
  shoal_buffer given = shoal_peek(&self->operands, self->operands.next);
  bool is_words = given.rank > self->operands.rank + shoal_array_rank(field);
  if (is_words) return take_floats(self, shoal_array_elements(field));
  self->operands.fits &= shoal_dtype_size(given.dtype) != 0;
  return (shoal_array){shoal_take_shaped(&self->operands, field->shape).data, given.dtype};
}

static void read_set(request* self) {
  find_env_axes(self, &self->results);
  take_state(self->batch, &self->operands, (void**)self->call.old_state);
  shoal_assignment* assignment = &self->assignment;
  assignment->count = 0;
  for (char* names = copy_options(self); names && self->operands.fits;) {
    const shoal_named_field* field =
        shoal_assignment_add(assignment, self->batch, strsep(&names, "\n"), NULL);
    self->operands.fits &= field != NULL;
    if (field) assignment->values[assignment->count - 1] = take_values(self, &field->spec);
  }
  take_state(self->batch, &self->results, self->call.state);
  self->timestep.out = (shoal_timestep){.faults_ = shoal_take_column(&self->results, SHOAL_INT32)};
}

static void take_sharing(request* self, int64_t shared_axes) {
  shoal_cursor* results = &self->results;
  self->call.group_rows = 1;
  results->fits &= shared_axes >= 0 && shared_axes <= results->rank;
  for (int axis = 1; results->fits && axis <= shared_axes; axis++) {
    self->call.group_rows *= (size_t)results->dims[results->rank - axis];
  }
  if (results->next < results->count)
    self->room = take_bytes(results, shoal_resident_room(self->batch));
}

static shoal_status read_request(const shoal_op_call* call, void (*read)(request*), request* self,
                                 shoal_error* error) {
  const shoal_attribute* env_key = &call->attributes[ENV_KEY];
  shoal_pure* pure = NULL;
  shoal_status status = shoal_env_key_find(
      (shoal_bytes){(const uint8_t*)env_key->text, env_key->length}, &pure, error);
  if (status) return status;
  memset(self, 0, offsetof(request, timestep));
  self->pure = pure;
  self->batch = &pure->batch;
  self->extras = call->attributes[EXTRAS];
  self->options = call->attributes[OPTIONS];
  self->operands = (shoal_cursor){call->inputs, call->num_inputs, .fits = true};
  self->results = (shoal_cursor){call->outputs, call->num_outputs, .fits = true};
  read(self);
  if (shoal_plan_shares(self->batch->plan))
    take_sharing(self, call->attributes[SHARED_AXES].integer);
  if (!shoal_took_all(&self->operands) || !shoal_took_all(&self->results)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "this call's arrays do not fit %s", pure->batch.name);
  }
  self->call.out = self->timestep.out;
  self->call.out.has_sparse_finals_ =
      call->attributes[SPARSE_FINALS].integer && self->call.out.final_outputs;
  return SHOAL_OK;
}

static shoal_status run_on_host(const shoal_op_call* call, void (*read)(request*),
                                shoal_pure_fn* run, shoal_error* error) {
  request self;
  shoal_status status = read_request(call, read, &self, error);
  return status ? status : run(self.pure, &self.call, error);
}

static shoal_status launch(const shoal_op_call* call, const shoal_batch* batch, const char* kernel,
                           shoal_resident_call* given, shoal_launch_kind kind, shoal_error* error) {
  given->launch = kind;
  size_t threads = shoal_resident_threads(batch, given);
  size_t blocks = (threads + SHOAL_RESIDENT_THREADS - 1) / SHOAL_RESIDENT_THREADS;
  return shoal_op_launch(call, &(shoal_launch){kernel, {blocks}, {SHOAL_RESIDENT_THREADS}, {given}},
                         error);
}

static shoal_status run_on_device(const shoal_op_call* call, void (*read)(request*),
                                  const char* name, shoal_error* error) {
  request self;
  shoal_status status = read_request(call, read, &self, error);
  if (status) return status;
  if (!shoal_can_be_resident(self.batch)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "%s has no code for a GPU", self.batch->name);
  }
  bool shares = shoal_plan_shares(self.batch->plan) && read != read_observe && self.call.rows;
  if (shares && !self.room) return shoal_fail(error, SHOAL_BAD_VALUE, "this call lacks its room");
  shoal_resident_call given = shoal_resident_pack(self.batch, &self.call);
  given.room = self.room;
  char kernel[32];
  (void)snprintf(kernel, sizeof kernel, "shoal_%s_%d", name, self.has_params);

  status = launch(call, self.batch, kernel, &given, SHOAL_CHANGE_ENVS, error);
  for (; shares && given.normalizer < SHOAL_NUM_NORMALIZERS; given.normalizer++) {
    if (!status) status = launch(call, self.batch, kernel, &given, SHOAL_SUM_BLOCKS, error);
    if (!status) status = launch(call, self.batch, kernel, &given, SHOAL_SUM_ELEMENTS, error);
  }
  return shares && !status ? launch(call, self.batch, kernel, &given, SHOAL_FINISH_ENVS, error)
                           : status;
}

// clang-format off
#define ATTRIBUTES                                                                           \
  {{"env", SHOAL_TEXT, .is_required = true}, {"extras", SHOAL_TEXT}, {"options", SHOAL_TEXT}, \
   {"shared_axes", SHOAL_INTEGER}, {"sparse_finals", SHOAL_INTEGER}}
// clang-format on

#define DEFINE_TARGETS(name)                                                                     \
  static shoal_status name##_on_host(const shoal_op_call* call, shoal_error* error) {            \
    return run_on_host(call, read_##name, shoal_pure_##name, error);                             \
  }                                                                                              \
  static shoal_status name##_on_device(const shoal_op_call* call, shoal_error* error) {          \
    return run_on_device(call, read_##name, #name, error);                                       \
  }                                                                                              \
  static const shoal_op pure_##name##_op = {#name, .attributes = ATTRIBUTES,                     \
                                            .cpu = name##_on_host};                              \
  static const shoal_op resident_##name##_op = {#name, .attributes = ATTRIBUTES,                 \
                                                .cpu = name##_on_host, .cuda = name##_on_device, \
                                                .has_kernels = true};                            \
  SHOAL_XLA_TARGET(pure_##name, .op = &pure_##name##_op)                                         \
  SHOAL_XLA_TARGET(resident_##name, .op = &resident_##name##_op, .is_capturable = true)

DEFINE_TARGETS(reset)
DEFINE_TARGETS(step)
DEFINE_TARGETS(observe)

static shoal_status get_on_host(const shoal_op_call* call, shoal_error* error) {
  request self;
  shoal_status status = read_request(call, read_get, &self, error);
  if (status) return status;
  return shoal_pure_get(self.pure, &self.call, self.assignment.fields[0],
                        (void*)self.assignment.values[0].data, error);
}

static shoal_status set_on_host(const shoal_op_call* call, shoal_error* error) {
  request self;
  shoal_status status = read_request(call, read_set, &self, error);
  return status ? status : shoal_pure_set(self.pure, &self.call, &self.assignment, error);
}

static const shoal_op get_op = {"get", .attributes = ATTRIBUTES, .cpu = get_on_host};
static const shoal_op set_op = {"set", .attributes = ATTRIBUTES, .cpu = set_on_host};
SHOAL_XLA_TARGET(pure_get, .op = &get_op)
SHOAL_XLA_TARGET(pure_set, .op = &set_op)
