// MemoryChain: see some bits at the start, and at the end give the one that is asked for.
// Reference: gymnax's MemoryChain.
//
// As there, a step's observation is that of the state before it. So the bits show twice, after the
// reset and after the first step.

#include "envs/gymnax/gymnax.h"

// The bits are in the ARRAY column.
typedef struct state {
  int32_t query;  // the index of the bit that is asked for
  int32_t shows_query;
  float time_left;  // as a share of memory_length
  uint32_t time;
} state;

enum { NUM_BITS, MEMORY_LENGTH };

static int32_t* bits_of(const shoal_data* data, size_t row) {
  return (int32_t*)data->state[ARRAY] + row * whole_option(data, NUM_BITS);
}

// Notes what the observation shows of the present time.
static void show_time(state* self, uint32_t length) {
  self->time_left = 1 - (float)self->time / (float)length;
  self->shows_query = self->time == length - 1;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  int32_t num_bits = whole_option(call->data, NUM_BITS);
  int32_t* bits = bits_of(call->data, call->row);
  shoal_key bits_key = shoal_key_child(key, 0);
  for (int32_t i = 0; i < num_bits; i++) bits[i] = shoal_key_bernoulli(bits_key, (uint32_t)i, 0.5F);
  self->query = num_bits > 1 ? shoal_key_randint(shoal_key_child(key, 1), 0, 0, num_bits) : 0;
  self->time = 0;
  show_time(self, steps_param(call, MEMORY_LENGTH));
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  uint32_t length = steps_param(call, MEMORY_LENGTH);
  show_time(self, length);
  if (self->time >= length) {
    int32_t query = within(self->query, whole_option(call->data, NUM_BITS));
    call->reward = *action == bits_of(call->data, call->row)[query] ? 1 : -1;
  }
  call->terminated = self->time++ == length;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  int32_t num_bits = whole_option(data, NUM_BITS);
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    const int32_t* bits = bits_of(data, first + i);
    float* obs = (float*)outputs[0] + i * (2 + num_bits);
    obs[0] = self->time_left;
    obs[1] = self->shows_query ? (float)self->query : 0;
    for (int32_t b = 0; b < num_bits; b++) obs[2 + b] = self->time > 1 ? 0 : bits[b] ? 1.0F : -1.0F;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {
    PART(query), PART(shows_query), PART(time_left), PART(time), {NULL}};

enum { QUERY, CONTEXT };
static const shoal_field fields[] = {
    FIELD(query, SCALAR), {"context", SHOAL_INT32, .choices = 2}, {NULL}};

// Draws a bar for the time left, and one for each bit. The one that is asked for is green.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t num_bits = whole_option(data, NUM_BITS);
  shoal_gymnax_clear(rgb);
  shoal_gymnax_draw_bar(rgb, 0, 1 + num_bits, self->time_left, GREY);
  for (int32_t b = 0; b < num_bits; b++) {
    float shown = self->time > 1 ? 0 : bits_of(data, row)[b] ? 1.0F : -1.0F;
    bool is_asked = self->shows_query && b == self->query;
    shoal_gymnax_draw_bar(rgb, 1 + b, 1 + num_bits, shown, is_asked ? GREEN : BLUE);
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  int32_t num_bits = (int32_t)options[NUM_BITS].number;
  shoal_gymnax_shape_array(model, layout, CONTEXT, num_bits, 0);
  model->fields[QUERY].choices = num_bits;
  layout->outputs[0].shape[0] = 2 + num_bits;
  layout->outputs[0].range[1] = 2.0 * num_bits;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.state[ARRAY] = {"context", SHOAL_INT32},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, .range = {-1}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .options = {[NUM_BITS] = SIZE("num_bits", 1, 1, MAX_COUNT),
                [MEMORY_LENGTH] = STEPS_PARAM("memory_length", 5, 1)},
    .observe = observe,
    .get = shoal_gymnax_get,
    .set = shoal_gymnax_set,
    .open = open_model,
    .close = free,
    .step_nanos = 25,
);
// clang-format on
