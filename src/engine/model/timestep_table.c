#include "engine/model/timestep_table.h"

#include <string.h>

void shoal_timestep_table_open(shoal_timestep_table* table, const shoal_descriptor* descriptor) {
  table->step_columns[SHOAL_REWARD] = (shoal_array_spec){"reward", SHOAL_FLOAT64};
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
