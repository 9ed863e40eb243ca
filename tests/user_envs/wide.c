// An env with more outputs and more axes than a shoal_layout's public members can declare.
//
// Its state is a grid with six axes, which each step rotates by one cell. The observation is the
// grid, and info i is i times the sum of the actions.

#include <stdlib.h>
#include <string.h>

#include "shoal/env.h"

enum { GRID, TOTAL };
enum { NUM_INFOS, NUM_AXES };  // options
enum { CELLS = 2 * 3 * 1 * 2 * 2 * 3, MOST_INFOS = 200, MOST_AXES = 9 };

typedef struct model {
  size_t num_infos;
  char names[MOST_INFOS][16];
  shoal_field infos[MOST_INFOS + 1];
  int32_t more_axes[MOST_AXES];
} model;

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  model* self = *made = calloc(1, sizeof *self);
  if (!self) return shoal_fail(error, SHOAL_NO_MEMORY, "no memory for the wide env");
  self->num_infos = (size_t)options[NUM_INFOS].number;
  for (size_t i = 0; i < self->num_infos; i++) {
    (void)snprintf(self->names[i], sizeof self->names[i], "info_%d", (int)i);
    self->infos[i] = (shoal_field){self->names[i], SHOAL_INT64, .is_info = true};
  }
  for (int axis = 0; axis < (int)options[NUM_AXES].number - SHOAL_MAX_RANK; axis++) {
    self->more_axes[axis] = axis < 2 ? 2 + axis : 1;
  }
  layout->more_outputs_ = self->infos;
  layout->state[GRID].more_axes_ = layout->outputs[GRID].more_axes_ = self->more_axes;
  return SHOAL_OK;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  uint8_t* grid = (uint8_t*)data->state[GRID] + row * CELLS;
  for (int cell = 0; cell < CELLS; cell++) grid[cell] = (uint8_t)cell;
  ((uint32_t*)data->state[TOTAL])[row] = 0;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  for (size_t i = 0; i < count; i++) {
    uint8_t* grid = (uint8_t*)data->state[GRID] + (first + i) * CELLS;
    uint8_t last = grid[CELLS - 1];
    memmove(grid + 1, grid, CELLS - 1);
    grid[0] = last;
    ((uint32_t*)data->state[TOTAL])[first + i] += ((const uint32_t*)io->action)[i];
    io->reward[i] = 0;
    io->terminated[i] = 0;
  }
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  memcpy(outputs[GRID], (uint8_t*)data->state[GRID] + first * CELLS, count * CELLS);
  for (size_t info = 0; info < ((const model*)data->model)->num_infos; info++) {
    for (size_t i = 0; i < count; i++) {
      ((int64_t*)outputs[1 + info])[i] = (int64_t)info * ((uint32_t*)data->state[TOTAL])[first + i];
    }
  }
}

SHOAL_ENV(.name = "Wide-v0", .max_episode_steps = 3,
          .layout.state = {{"grid", SHOAL_UINT8, {2, 3, 1, 2}}, {"total", SHOAL_UINT32}},
          .layout.outputs = {{"obs", SHOAL_UINT8, {2, 3, 1, 2}}},
          .layout.action = {"action", SHOAL_INT32, .choices = 4},
          .options = {{"num_infos", 67, 0, MOST_INFOS, .whole = true},
                      {"num_axes", 6, 6, MOST_AXES, .whole = true}},
          .reset = reset, .step = step, .observe = observe, .open = open_model, .close = free);
