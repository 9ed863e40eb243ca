// Painter: walk over a board until every cell is painted. It shows `observe` and `render`.
//
// The state is a bitmask and a position. The observation and the frame are far larger, so they are
// computed from the state when they are needed, and never stored.

#include <string.h>

#include "shoal/plain.h"

enum { SIDE = 8, CELLS = SIDE * SIDE, CELL_PIXELS = 8, FRAME_SIDE = SIDE * CELL_PIXELS };

typedef struct state {
  uint64_t painted;  // a bit for each cell, row by row
  uint32_t x, y;
} state;

// Returns the agent's cell. The remainders keep it on the board even if the state is corrupt.
static uint32_t agent_cell(const state* self) {
  return self->y % SIDE * SIDE + self->x % SIDE;
}

static void reset(state* self, shoal_env_call* call) {
  self->x = (uint32_t)shoal_random_integer(call->random, 0, SIDE);
  self->y = (uint32_t)shoal_random_integer(call->random, 0, SIDE);
  self->painted = UINT64_C(1) << agent_cell(self);
}

// The actions are left, right, up and down, and the board wraps around. A new cell pays 1.
static void step(state* self, const int32_t* action, shoal_env_call* call) {
  uint32_t* axis = *action < 2 ? &self->x : &self->y;
  *axis = (*axis + (*action % 2 ? 1 : SIDE - 1)) % SIDE;

  uint64_t cell = UINT64_C(1) << agent_cell(self);
  call->reward = !(self->painted & cell);
  self->painted |= cell;
  call->terminated = self->painted == UINT64_MAX;
}

// Writes two planes for each env: the painted cells, and the agent's cell.
static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* envs = data->state[0];
  uint8_t(*obs)[2][CELLS] = outputs[0];
  for (size_t i = 0; i < count; i++) {
    const state* self = &envs[first + i];
    for (uint32_t cell = 0; cell < CELLS; cell++) {
      obs[i][0][cell] = self->painted >> cell & 1;
      obs[i][1][cell] = cell == agent_cell(self);
    }
  }
}

// Draws one env in RGB, row by row from the top left.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  static const uint8_t colours[3][3] = {{235, 235, 235}, {70, 130, 200}, {240, 140, 30}};
  const state* self = (const state*)data->state[0] + row;
  for (uint32_t y = 0; y < FRAME_SIDE; y++) {
    for (uint32_t x = 0; x < FRAME_SIDE; x++, rgb += 3) {
      uint32_t cell = y / CELL_PIXELS * SIDE + x / CELL_PIXELS;
      memcpy(rgb, colours[cell == agent_cell(self) ? 2 : self->painted >> cell & 1], 3);
    }
  }
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Painter-v0",
    .max_episode_steps = 200,
    .layout.action = {"action", SHOAL_INT32, .choices = 4},
    .layout.outputs = {{"obs", SHOAL_UINT8, {2, SIDE, SIDE}, .range = {0, 1}}},
    .layout.frame = {"frame", SHOAL_UINT8, {FRAME_SIDE, FRAME_SIDE, 3}},
    .observe = observe,
    .render = render,
    .step_nanos = 100,
);
// clang-format on
