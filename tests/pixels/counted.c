// An env that counts how often it is drawn. Its frame shows its steps, and action 1 ends it.

#include <stdatomic.h>
#include <string.h>

#include "shoal/env.h"

static atomic_int drawings;

// Returns the count since the last call.
__attribute__((visibility("default"))) int take_drawings(void) {
  return atomic_exchange(&drawings, 0);
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  ((uint8_t*)data->state[0])[row] = 0;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  for (size_t i = 0; i < count; i++) {
    ((uint8_t*)data->state[0])[first + i]++;
    io->reward[i] = 0;
    io->terminated[i] = ((const int32_t*)io->action)[i] == 1;
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  memcpy(outputs[0], (const uint8_t*)data->state[0] + first, count);
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  atomic_fetch_add(&drawings, 1);
  memset(rgb, ((const uint8_t*)data->state[0])[row], 6);
}

// clang-format off
SHOAL_ENV(
    .name = "Counted-v0",
    .layout.state = {{"steps", SHOAL_UINT8}},
    .layout.outputs = {{"obs", SHOAL_UINT8}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.frame = {"frame", SHOAL_UINT8, {1, 2, 3}},
    .reset = reset, .step = step, .observe = observe, .render = render,
);
// clang-format on
