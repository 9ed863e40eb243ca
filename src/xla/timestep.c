#include "xla/timestep.h"

#include "cuda/staging.h"

enum { OTHER_BUFFERS = 16 };  // the handle, actions, keys, limits, ids, reward, flags and counters
_Static_assert(2 * SHOAL_MAX_COLUMNS + SHOAL_MAX_FIELDS + 2 * SHOAL_MAX_OUTPUTS + OTHER_BUFFERS <=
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

static void take_arrays(shoal_cursor* cursor, const shoal_batch* batch, bool narrow,
                        void** arrays) {
  static double no_elements;  // XLA may give an empty array no address, which a pool would refuse
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    const shoal_array_spec* field = &batch->descriptor.outputs[i];
    shoal_buffer buffer = shoal_take_shaped(cursor, field->shape);
    cursor->fits &= buffer.dtype == (narrow ? shoal_dtype_narrowed(field->dtype) : field->dtype);
    arrays[i] = buffer.count ? buffer.data : &no_elements;
  }
}

void shoal_take_outputs(shoal_cursor* cursor, const shoal_batch* batch, shoal_xla_timestep* into) {
  // a program traced with x64 off asks for 32-bit outputs
  into->out = (shoal_timestep){into->outputs};
  for (size_t i = 0; i < batch->descriptor.num_outputs; i++) {
    shoal_dtype asked = shoal_peek(cursor, cursor->next + i).dtype;
    into->out.narrow |= asked != batch->descriptor.outputs[i].dtype;
  }
  take_arrays(cursor, batch, into->out.narrow, into->outputs);
}

void shoal_take_timestep(shoal_cursor* cursor, const shoal_batch* batch, shoal_xla_timestep* into) {
  float* reward = shoal_take_column(cursor, SHOAL_FLOAT32);
  uint8_t* terminated = shoal_take_column(cursor, SHOAL_BOOL);
  uint8_t* truncated = shoal_take_column(cursor, SHOAL_BOOL);
  int32_t* elapsed_step = shoal_take_column(cursor, SHOAL_INT32);
  shoal_take_outputs(cursor, batch, into);

  shoal_timestep* out = &into->out;
  *out = (shoal_timestep){
      into->outputs,        terminated, truncated, reward, .elapsed_step = elapsed_step,
      .narrow = out->narrow};
  if (batch->spec.autoreset == SHOAL_SAME_STEP) {
    take_arrays(cursor, batch, out->narrow, into->final_outputs);
    out->final_outputs = into->final_outputs;

    // in a pure step that the first release exported, only the error codes follow
    bool is_absent = batch->is_pure && cursor->next + 1 == cursor->count;
    if (!is_absent) out->final_elapsed_ = shoal_take_column(cursor, SHOAL_INT32);
  }
}
