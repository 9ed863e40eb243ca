// Tic-tac-toe. An action is a cell, row by row from the top left. Reference: Pgx's tic_tac_toe.

enum { ROWS = 3, COLUMNS = 3, LINE = 3, ACTIONS = ROWS * COLUMNS };

#include "envs/pgx/in_a_row.h"

static bool is_legal(const state* self, int32_t action) {
  return empty_cells(self) >> action & 1;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  add_stone(self, (uint64_t)1 << action, call);
}

static void write_mask(const state* self, bool* mask) {
  pgx_write_flags(empty_cells(self), ACTIONS, mask);
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  return check_board((const state*)data->state[0] + row, values[BOARD], error);
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 30);
