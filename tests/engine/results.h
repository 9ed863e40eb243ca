// Heap arrays of exactly the size that a call may write, so that AddressSanitizer sees overruns.

#ifndef SHOAL_TESTS_RESULTS_H_
#define SHOAL_TESTS_RESULTS_H_

#include "base/dtype.h"
#include "check.h"
#include "engine/pool/pool_internal.h"

enum { MAX_ARRAYS = 24 };

typedef struct results {
  shoal_timestep out;
  void* arrays[MAX_ARRAYS];  // everything but env_id
  size_t row_bytes[MAX_ARRAYS];
  size_t count;
  size_t rows;
} results;

// Returns the number of elements that one env has in a field, as a C caller would count them.
static inline size_t field_elements(const shoal_field* field) {
  size_t elements = 1;
  for (int axis = 0; axis < SHOAL_MAX_RANK && field->shape[axis]; axis++) {
    elements *= (size_t)field->shape[axis];
  }
  return elements;
}

static inline size_t field_bytes(const shoal_field* field) {
  return field_elements(field) * shoal_dtype_size(field->dtype);
}

static inline void* add_array(results* self, size_t row_bytes) {
  self->row_bytes[self->count] = row_bytes;
  return self->arrays[self->count++] =
             calloc(self->rows ? self->rows : 1, row_bytes ? row_bytes : 1);
}

static inline void* const* add_arrays(results* self, const shoal_array_spec* fields, size_t count) {
  void* const* first = &self->arrays[self->count];
  for (size_t i = 0; i < count; i++) {
    shoal_array_spec field = fields[i];
    if (self->out.narrow) field.dtype = shoal_dtype_narrowed(field.dtype);
    add_array(self, shoal_array_bytes(&field));
  }
  return first;
}

static inline void* const* add_outputs(results* self, const shoal_batch* batch) {
  return add_arrays(self, batch->table.outputs, batch->table.num_outputs);
}

static inline void make_results(results* self, const shoal_pool* pool, size_t rows, bool narrow) {
  const shoal_batch* batch = &pool->batch;
  *self = (results){.out.narrow = narrow, .rows = rows};
  self->out.outputs = add_outputs(self, batch);
  if (batch->spec.autoreset == SHOAL_SAME_STEP) self->out.final_outputs = add_outputs(self, batch);
  self->out.terminated = add_array(self, 1);
  self->out.truncated = add_array(self, 1);
  self->out.reward = add_array(self, batch->num_rewards * sizeof(float));
  self->out.reward64 = add_array(self, batch->num_rewards * sizeof(double));
  self->out.elapsed_step = add_array(self, sizeof(int32_t));
  self->out.added_ = add_arrays(self, batch->table.step_columns + SHOAL_FIRST_ADDED,
                                batch->table.num_step_columns - SHOAL_FIRST_ADDED);
  self->out.env_id = calloc(rows ? rows : 1, sizeof(int32_t));
}

static inline void free_results(results* self) {
  for (size_t i = 0; i < self->count; i++) free(self->arrays[i]);
  free(self->out.env_id);
}

static inline bool same_row(const results* a, size_t a_row, const results* b, size_t b_row) {
  for (size_t i = 0; i < a->count; i++) {
    size_t size = a->row_bytes[i];
    if (!same_bytes((char*)a->arrays[i] + a_row * size, (char*)b->arrays[i] + b_row * size, size)) {
      return false;
    }
  }
  return true;
}

static inline shoal_pool* make_pool(shoal_pool_desc desc) {
  shoal_pool* pool = NULL;
  desc.allows_players = true;
  CHECK_OK(shoal_pool_create(&desc, &pool, NULL));
  return pool;
}

#endif  // SHOAL_TESTS_RESULTS_H_
