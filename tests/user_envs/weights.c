// An env with two array params and a plain one. Its observation is all of them, as the last reset
// and the last step found them. An array that was not given is all ones.

#include <stdlib.h>

#include "shoal/env.h"

enum { LENGTH, SCALE };      // the options
enum { MASSES, OFFSETS };    // the array params
enum { AT_RESET, AT_STEP };  // the state columns

static const shoal_field declared[] = {
    {"masses", SHOAL_FLOAT64, {1}, .range = {0, 100}}, {"offsets", SHOAL_FLOAT64, {2, 3}}, {0}};

static void note_params(const shoal_data* data, size_t row, int column) {
  size_t sizes[] = {[MASSES] = (size_t)data->options[LENGTH].number, [OFFSETS] = 6};
  double* seen = (double*)data->state[column] + row * (sizes[MASSES] + sizes[OFFSETS] + 1);
  for (int i = MASSES; i <= OFFSETS; i++) {
    shoal_array_param_ given =
        data->array_params_ ? data->array_params_[i] : (shoal_array_param_){0};
    for (size_t j = 0; j < sizes[i]; j++) {
      *seen++ = given.values ? given.values[row * given.stride + j] : 1;
    }
  }
  *seen = data->params[SCALE] ? data->params[SCALE][row] : data->options[SCALE].number;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  note_params(data, row, AT_RESET);
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  for (size_t i = 0; i < count; i++) {
    note_params(data, first + i, AT_STEP);
    io->reward[i] = data->array_params_ != NULL;
    io->terminated[i] = (uint8_t)((const int32_t*)io->action)[i];
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  size_t size = (size_t)data->options[LENGTH].number + 7;
  for (int column = AT_RESET; column <= AT_STEP; column++) {
    const double* seen = (const double*)data->state[column] + first * size;
    for (size_t i = 0; i < count * size; i++) ((double*)outputs[column])[i] = seen[i];
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  shoal_field* arrays = *model = calloc(3, sizeof *arrays);
  if (!arrays) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the arrays' shapes");
  int32_t length = (int32_t)options[LENGTH].number;
  arrays[MASSES] = declared[MASSES];
  arrays[MASSES].shape[0] = length ? length : SHOAL_EMPTY_AXIS_;
  arrays[OFFSETS] = declared[OFFSETS];
  layout->array_params_ = arrays;
  for (int column = AT_RESET; column <= AT_STEP; column++) {
    layout->state[column].shape[0] = layout->outputs[column].shape[0] = length + 7;
  }
  return SHOAL_OK;
}

// clang-format off
SHOAL_ENV(
    .name = "Weights-v0",
    .layout.state = {{"at_reset", SHOAL_FLOAT64}, {"at_step", SHOAL_FLOAT64}},
    .layout.outputs = {{"at_reset", SHOAL_FLOAT64}, {"at_step", SHOAL_FLOAT64}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.array_params_ = declared,
    .options = {{"length", 4, 0, 64, .whole = true}, {"scale", 1, 0, 9, .is_param = true}},
    .reset = reset, .step = step, .observe = observe, .open = open_model, .close = free,
);
// clang-format on
