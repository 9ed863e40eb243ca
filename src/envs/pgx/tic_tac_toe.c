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

#include "envs/pgx/outline.h"

PGX_ENV(.step_nanos = 30);
