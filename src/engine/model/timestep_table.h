// The timestep table: the arrays that a call returns, each with a row per env.
//
//   step columns   what only a step gives: the reward, the two flags, and any that wrappers add
//   outputs        what follows from the state: the arrays of the observation and of the info
//
// The pool, XLA's targets and the Python binding all lay out their results by iterating this table.
// Each entry has a whole shape, so none of them needs to know that a reward has an axis of players.

#ifndef SHOAL_ENGINE_MODEL_TIMESTEP_TABLE_H_
#define SHOAL_ENGINE_MODEL_TIMESTEP_TABLE_H_

#include "engine/model/descriptor.h"
#include "shoal/pool.h"

// The roles of the first step columns. Those that follow belong to the info.
enum { SHOAL_REWARD, SHOAL_TERMINATED, SHOAL_TRUNCATED, SHOAL_FIRST_ADDED };
enum { SHOAL_MAX_ADDED = 12, SHOAL_MAX_STEP_COLUMNS = SHOAL_FIRST_ADDED + SHOAL_MAX_ADDED };

typedef struct shoal_timestep_table {
  size_t num_step_columns;
  size_t num_outputs;
  shoal_array_spec step_columns[SHOAL_MAX_STEP_COLUMNS];
  shoal_array_spec outputs[SHOAL_MAX_OUTPUTS];
} shoal_timestep_table;

// A timestep, with the lists of arrays that it points to.
typedef struct shoal_timestep_arrays {
  shoal_timestep out;
  void* outputs[SHOAL_MAX_OUTPUTS];
  void* final_outputs[SHOAL_MAX_OUTPUTS];
  void* added[SHOAL_MAX_ADDED];
} shoal_timestep_arrays;

// Fills the table of an env that has no wrappers.
void shoal_timestep_table_open(shoal_timestep_table* table, const shoal_descriptor* descriptor);

// Gives a timestep the array of one step column. `dtype` matters only for the reward, which a
// caller may take as float32 or as float64.
void shoal_timestep_bind(shoal_timestep_arrays* arrays, size_t column, shoal_dtype dtype,
                         void* data);

struct shoal_arena;

// Allocates a zeroed timestep's step columns from an arena, in the table's own dtypes, and with
// them the outputs or the final ones, or both.
void shoal_timestep_place(const shoal_timestep_table* table, size_t rows, bool with_outputs,
                          bool with_finals, struct shoal_arena* arena,
                          shoal_timestep_arrays* arrays);

// Returns the array that a timestep has for one step column, and its dtype. It is NULL if none.
void* shoal_timestep_column(const shoal_timestep_table* table, const shoal_timestep* out,
                            size_t column, shoal_dtype* dtype);

#endif  // SHOAL_ENGINE_MODEL_TIMESTEP_TABLE_H_
