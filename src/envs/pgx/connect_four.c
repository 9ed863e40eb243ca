// Connect four. An action is a column, from the left. Reference: Pgx's connect_four.

enum { ROWS = 6, COLUMNS = 7, LINE = 4, ACTIONS = COLUMNS };

#include "envs/pgx/in_a_row.h"

// A column has room if its cell in the top row is empty, and those cells are the first bits.
static bool is_legal(const state* self, int32_t action) {
  return empty_cells(self) >> action & 1;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  int lowest = 63 - __builtin_clzll(empty_cells(self) & first_column << action);
  add_stone(self, (uint64_t)1 << lowest, call);
}

static void write_mask(const state* self, bool* mask) {
  pgx_write_flags(empty_cells(self), ACTIONS, mask);
}

static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  uint64_t empty = values[BOARD] ? pgx_cells_with(values[BOARD], CELLS, -1) : 0;
  if (!(empty >> COLUMNS & ~empty)) {
    return check_board((const state*)data->state[0] + row, values[BOARD], error);
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "the board has a stone above an empty cell");
}

#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 40);
