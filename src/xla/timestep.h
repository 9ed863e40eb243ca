// Finds a timestep's arrays among the results of a call. In order, they are: each step column of
// the timestep table, elapsed_step, each output, and in same-step mode each final output and the
// final elapsed_step. The reward is float32.

#ifndef SHOAL_XLA_TIMESTEP_H_
#define SHOAL_XLA_TIMESTEP_H_

#include "engine/step/batch.h"
#include "shoal/op.h"

// A cursor over a call's operands or results. `fits` becomes false once any is not as expected.
typedef struct shoal_cursor {
  const shoal_buffer* buffers;
  size_t count;
  size_t next;
  int rank;  // of the env axes, which every buffer starts with
  const int64_t* dims;
  bool fits;
} shoal_cursor;

// Returns the buffer at `index`, or one with no dtype if there is none.
static inline shoal_buffer shoal_peek(const shoal_cursor* cursor, size_t index) {
  return index < cursor->count ? cursor->buffers[index] : (shoal_buffer){0};
}

// Takes a buffer of any dtype, which must have the env axes and then `shape`.
shoal_buffer shoal_take_shaped(shoal_cursor* cursor, const int32_t shape[SHOAL_MAX_ARRAY_RANK]);

// Takes a buffer with one number per env.
void* shoal_take_column(shoal_cursor* cursor, shoal_dtype dtype);

// Takes each output, in 64 or 32 bits.
void shoal_take_outputs(shoal_cursor* cursor, const shoal_batch* batch,
                        shoal_timestep_arrays* into);

// Takes a whole timestep, in the order given above.
void shoal_take_timestep(shoal_cursor* cursor, const shoal_batch* batch,
                         shoal_timestep_arrays* into);

static inline bool shoal_took_all(const shoal_cursor* cursor) {
  return cursor->fits && cursor->next == cursor->count;
}

#endif  // SHOAL_XLA_TIMESTEP_H_
