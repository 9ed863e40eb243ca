#include "xla/timestep.h"

#include "cuda/staging.h"

enum { OTHER_BUFFERS = 16 };  // the handle, actions, keys, limits, ids, reward, flags and counters
_Static_assert(2 * SHOAL_MAX_COLUMNS + SHOAL_MAX_FIELDS + 2 * SHOAL_MAX_OUTPUTS + SHOAL_MAX_ADDED +
                       OTHER_BUFFERS <=
                   SHOAL_MAX_BUFFERS,
               "a step takes the state and params, and gives the state and the outputs twice");

shoal_buffer shoal_take_shaped(shoal_cursor* cursor, const int32_t shape[SHOAL_MAX_ARRAY_RANK]) {
  shoal_buffer buffer = shoal_peek(cursor, cursor->next++);
  int rank = cursor->rank;
  for (int axis = 0; axis < SHOAL_MAX_ARRAY_RANK && shape[axis]; axis++) rank++;
  cursor->fits &= buffer.dtype && buffer.rank == rank;
  for (int axis = 0; cursor->fits && axis < rank; axis++) {
    cursor->fits =
        buffer.dims[axis] ==
        (axis < cursor->rank ? cursor->dims[axis] : shoal_axis_length(shape[axis - cursor->rank]));
  }
  return buffer;
}

void* shoal_take_column(shoal_cursor* cursor, shoal_dtype dtype) {
  static const int32_t scalar[SHOAL_MAX_ARRAY_RANK];
  shoal_buffer buffer = shoal_take_shaped(cursor, scalar);
  cursor->fits &= buffer.dtype == dtype;
  return buffer.data;
}

static void* take_array(shoal_cursor* cursor, const shoal_array_spec* field, bool narrow) {
  static double no_elements;  // XLA may give an empty array no address, which a pool would refuse
  shoal_buffer buffer = shoal_take_shaped(cursor, field->shape);
  cursor->fits &= buffer.dtype == (narrow ? shoal_dtype_narrowed(field->dtype) : field->dtype);
  return buffer.count ? buffer.data : &no_elements;
}

static void take_arrays(shoal_cursor* cursor, const shoal_batch* batch, bool narrow,
                        void** arrays) {
  for (size_t i = 0; i < batch->table.num_outputs; i++) {
    arrays[i] = take_array(cursor, &batch->table.outputs[i], narrow);
  }
}

// Returns whether some buffers, from number `first`, ask for other dtypes than their fields have. A
// program that was traced with x64 off asks for 32 bits.
static bool is_narrow(const shoal_cursor* cursor, size_t first, const shoal_array_spec* fields,
                      size_t count) {
  bool differs = false;
  for (size_t i = 0; i < count; i++)
    differs |= shoal_peek(cursor, first + i).dtype != fields[i].dtype;
  return differs;
}

void shoal_take_outputs(shoal_cursor* cursor, const shoal_batch* batch,
                        shoal_timestep_arrays* into) {
  const shoal_timestep_table* table = &batch->table;
  bool narrow = is_narrow(cursor, cursor->next, table->outputs, table->num_outputs);
  into->out = (shoal_timestep){into->outputs, .narrow = narrow};
  take_arrays(cursor, batch, narrow, into->outputs);
}

void shoal_take_timestep(shoal_cursor* cursor, const shoal_batch* batch,
                         shoal_timestep_arrays* into) {
  const shoal_timestep_table* table = &batch->table;
  size_t count = table->num_step_columns;
  shoal_timestep* out = &into->out;
  *out = (shoal_timestep){into->outputs};
  out->narrow = is_narrow(cursor, cursor->next + SHOAL_FIRST_ADDED,
                          table->step_columns + SHOAL_FIRST_ADDED, count - SHOAL_FIRST_ADDED) ||
                is_narrow(cursor, cursor->next + count + 1, table->outputs, table->num_outputs);
  for (size_t i = 0; i < count; i++) {
    void* data = take_array(cursor, &table->step_columns[i], out->narrow || i == SHOAL_REWARD);
    shoal_timestep_bind(into, i, SHOAL_FLOAT32, data);
  }
  out->elapsed_step = shoal_take_column(cursor, SHOAL_INT32);
  take_arrays(cursor, batch, out->narrow, into->outputs);

  if (batch->spec.autoreset == SHOAL_SAME_STEP) {
    take_arrays(cursor, batch, out->narrow, into->final_outputs);
    out->final_outputs = into->final_outputs;

    // in a pure step that the first release exported, only the error codes follow
    bool is_absent = batch->is_pure && cursor->next + 1 == cursor->count;
    if (!is_absent) out->final_elapsed_ = shoal_take_column(cursor, SHOAL_INT32);
  }
}
