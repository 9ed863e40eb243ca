#include "engine/model/timestep_table.h"

#include <string.h>

#include "base/arena.h"

void shoal_timestep_table_open(shoal_timestep_table* table, const shoal_descriptor* descriptor) {
  table->step_columns[SHOAL_REWARD] =
      (shoal_array_spec){"reward", SHOAL_FLOAT64, {(int32_t)descriptor->num_players}};
  table->step_columns[SHOAL_TERMINATED] = (shoal_array_spec){"terminated", SHOAL_BOOL};
  table->step_columns[SHOAL_TRUNCATED] = (shoal_array_spec){"truncated", SHOAL_BOOL};
  table->num_step_columns = SHOAL_FIRST_ADDED;
  table->num_outputs = descriptor->num_outputs;
  memcpy(table->outputs, descriptor->outputs, table->num_outputs * sizeof *table->outputs);
}

void shoal_timestep_bind(shoal_timestep_arrays* arrays, size_t column, shoal_dtype dtype,
                         void* data) {
  shoal_timestep* out = &arrays->out;
  if (column == SHOAL_REWARD && dtype == SHOAL_FLOAT32) {
    out->reward = data;
  } else if (column == SHOAL_REWARD) {
    out->reward64 = data;
  } else if (column < SHOAL_FIRST_ADDED) {
    *(column == SHOAL_TERMINATED ? &out->terminated : &out->truncated) = data;
  } else {
    arrays->added[column - SHOAL_FIRST_ADDED] = data;
    out->added_ = arrays->added;
  }
}

static void* const* place_outputs(const shoal_timestep_table* table, size_t rows,
                                  shoal_arena* arena, void** outputs) {
  for (size_t i = 0; i < table->num_outputs; i++) {
    outputs[i] = shoal_arena_take(arena, rows, shoal_array_bytes(&table->outputs[i]));
  }
  return outputs;
}

void shoal_timestep_place(const shoal_timestep_table* table, size_t rows, bool with_outputs,
                          bool with_finals, shoal_arena* arena, shoal_timestep_arrays* arrays) {
  shoal_timestep* out = &arrays->out;
  for (size_t i = 0; i < table->num_step_columns; i++) {
    const shoal_array_spec* column = &table->step_columns[i];
    shoal_timestep_bind(arrays, i, column->dtype,
                        shoal_arena_take(arena, rows, shoal_array_bytes(column)));
  }
  if (with_outputs) out->outputs = place_outputs(table, rows, arena, arrays->outputs);
  if (!with_finals) return;
  out->final_outputs = place_outputs(table, rows, arena, arrays->final_outputs);
  out->final_elapsed_ = shoal_arena_take(arena, rows, sizeof *out->final_elapsed_);
}

void* shoal_timestep_column(const shoal_timestep_table* table, const shoal_timestep* out,
                            size_t column, shoal_dtype* dtype) {
  *dtype = table->step_columns[column].dtype;
  if (column == SHOAL_REWARD && out->reward64) return out->reward64;
  if (column == SHOAL_REWARD || out->narrow) *dtype = shoal_dtype_narrowed(*dtype);
  if (column == SHOAL_REWARD) return out->reward;
  if (column == SHOAL_TERMINATED) return out->terminated;
  if (column == SHOAL_TRUNCATED) return out->truncated;
  return out->added_ ? out->added_[column - SHOAL_FIRST_ADDED] : NULL;
}
