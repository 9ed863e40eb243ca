// The shapes that an op declares: checking arrays against them, and working out the outputs'.

#ifndef SHOAL_XLA_SHAPES_H_
#define SHOAL_XLA_SHAPES_H_

#include "shoal/op.h"

enum { SHOAL_MAX_AXES = 32 };  // of an array, and of the names in an op

// What the arrays so far have said about the sizes of axes.
typedef struct shoal_axes {
  size_t count;
  struct shoal_axis {
    const char* name;
    size_t length;
    int64_t size;
    const char* source;
  } named[SHOAL_MAX_AXES + SHOAL_MAX_DECLARED];

  // what "..." stands for
  const char* batch_source;
  int batch_rank;
  const int64_t* batch_dims;
  size_t batch;
} shoal_axes;

size_t shoal_count_specs(const shoal_buffer_spec specs[SHOAL_MAX_DECLARED]);

// Checks that a declaration is well formed, and that every axis of its outputs can be known.
// `owner` is the op that declares the constants.
shoal_status shoal_shapes_check(const shoal_op* op, const shoal_op* owner, shoal_error* error);

// Starts from the op's integer attributes, if there are any values.
void shoal_axes_init(shoal_axes* axes, const shoal_op* op, const shoal_attribute* values);

// Checks arrays against their specs and what is known, and learns from them.
shoal_status shoal_axes_match(shoal_axes* axes, const shoal_buffer_spec* specs,
                              const shoal_buffer* buffers, size_t count, shoal_error* error);

// Works out an output's shape.
shoal_status shoal_axes_infer(const shoal_axes* axes, const shoal_buffer_spec* spec, int* rank,
                              int64_t dims[SHOAL_MAX_AXES], shoal_error* error);

// Returns -1 for a name that is not known.
int64_t shoal_axes_size(const shoal_axes* axes, const char* name);

#endif  // SHOAL_XLA_SHAPES_H_
