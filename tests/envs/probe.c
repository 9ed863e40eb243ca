#include "envs/probe.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { IMAGE, TOTAL, SEED };

typedef struct model {
  size_t pixels;
} model;

static atomic_bool gate_is_closed;
static atomic_int num_held;

void probe_close_gate(bool closed) {
  atomic_store(&gate_is_closed, closed);
}

int probe_count_held(void) {
  return atomic_load(&num_held);
}

static void take_time(double seconds) {
  if (seconds > 0) nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
  if (seconds >= 0) return;
  atomic_fetch_add(&num_held, 1);
  while (atomic_load(&gate_is_closed)) nanosleep(&(struct timespec){0, 200000}, NULL);
  atomic_fetch_sub(&num_held, 1);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  int32_t side = (int32_t)options[0].number;
  model* self = malloc(sizeof *self);
  if (!self) return shoal_fail(error, SHOAL_NO_MEMORY, "no memory for the probe");
  self->pixels = (size_t)side * (size_t)side;
  layout->state[IMAGE].shape[0] = layout->state[IMAGE].shape[1] = side;
  layout->outputs[IMAGE].shape[0] = layout->outputs[IMAGE].shape[1] = side;
  *made = self;
  return SHOAL_OK;
}

static void* open_scratch(const void* self) {
  return malloc(((const model*)self)->pixels);
}

static void seed(const shoal_data* data, size_t row, shoal_seed given) {
  ((int64_t*)data->state[SEED])[row] = (int64_t)(given.low % 1000);
}

// The image survives a reset, as an Atari's memory does, so a step before a reset would show.
static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  ((double*)data->state[TOTAL])[row] =
      options[0].number + shoal_random_uniform(&data->random[row], -1, 1);
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  size_t pixels = ((const model*)data->model)->pixels;
  for (size_t i = 0; i < count; i++) {
    probe_action action = ((const probe_action*)io->action)[i];
    double* total = (double*)data->state[TOTAL] + first + i;
    double noise = shoal_random_uniform(&data->random[first + i], 0, 1);
    *total += action.push * noise;

    // scroll the image by way of the scratch, which a second user meanwhile would spoil
    uint8_t* image = (uint8_t*)data->state[IMAGE] + (first + i) * pixels;
    memcpy(data->scratch, image, pixels);
    take_time(action.seconds);
    memcpy(image + 1, data->scratch, pixels - 1);
    image[0] = (uint8_t)(noise * 256);

    io->reward[i] = *total;
    io->terminated[i] = *total > 1.5;
    io->truncated[i] = *total < -1.5;
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  size_t pixels = ((const model*)data->model)->pixels;
  memcpy(outputs[IMAGE], (uint8_t*)data->state[IMAGE] + first * pixels, count * pixels);
  memcpy(outputs[TOTAL], (double*)data->state[TOTAL] + first, count * sizeof(double));
  memcpy(outputs[SEED], (int64_t*)data->state[SEED] + first, count * sizeof(int64_t));
}

const shoal_env probe_env = {
    .layout.state = {{"image", SHOAL_UINT8}, {"total", SHOAL_FLOAT64}, {"seed", SHOAL_INT64}},
    .layout.outputs = {{"image", SHOAL_UINT8},
                       {"total", SHOAL_FLOAT64, {1}},
                       {"seed", SHOAL_INT64, .is_info = true}},
    .layout.action = {"action",
                      SHOAL_FLOAT64,
                      {2},
                      .low = (const double[]){-1, 0},
                      .high = (const double[]){1, 0}},
    .options = {{"side", PROBE_SIDE, 1, 1 << 20, .whole = true}},
    .reset_options = {{"start", 0}},
    .name = "Probe-v0",
    .reset = reset,
    .step = step,
    .observe = observe,
    .seed = seed,
    .open = open_model,
    .close = free,
    .open_scratch = open_scratch,
    .close_scratch = free,
};
