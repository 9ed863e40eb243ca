// An env that reads its reward from the file that a text option names. It observes a position,
// which moves by the macro STRIDE, and the greatest of the envs' sizes.

#include <stdio.h>
#include <stdlib.h>

#include "shoal/env.h"

#ifndef STRIDE
#define STRIDE 1
#endif

typedef struct level {
  double number;
  double greatest_size;
} level;

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  ((double*)data->state[0])[row] = 0;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  for (size_t i = 0; i < count; i++) {
    ((double*)data->state[0])[first + i] += STRIDE;
    io->reward[i] = ((const level*)data->model)->number;
    io->terminated[i] = 0;
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  for (size_t i = 0; i < count; i++) {
    double* obs = (double*)outputs[0] + 2 * i;
    obs[0] = ((const double*)data->state[0])[first + i];
    obs[1] = ((const level*)data->model)->greatest_size;
  }
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  (void)row;
  rgb[0] = (uint8_t)((const level*)data->model)->greatest_size;
  rgb[1] = (uint8_t)((const level*)data->model)->number;
  rgb[2] = STRIDE;
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  (void)layout;
  char line[32] = "0";
  if (options[0].text) {
    FILE* file = fopen(options[0].text, "r");
    if (!file) return shoal_fail(error, SHOAL_BAD_VALUE, "there is no level %s", options[0].text);
    if (!fgets(line, sizeof line, file)) line[0] = 0;
    (void)fclose(file);
  }
  level* opened = *model = malloc(sizeof *opened);
  if (!opened) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the level");
  *opened = (level){strtod(line, NULL), options[1].second};
  return SHOAL_OK;
}

// clang-format off
SHOAL_ENV(
    .name = "Level-v0",
    .layout.state = {{"x", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT64, {2}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.frame = {"frame", SHOAL_UINT8, {1, 1, 3}},
    .options = {{"level", .is_text = true}, {"size", 1, .is_param = true}},
    .reset = reset, .step = step, .observe = observe, .render = render,
    .open = open_model, .close = free,
);
// clang-format on
