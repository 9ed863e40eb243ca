// Shape checking and shape inference for ops.
//
// An op declares its arrays' shapes as patterns such as "... time+1 3" (see shoal/op.h). Matching
// an array against a pattern binds each axis name that is new, and checks each that is already
// bound. Once the constants and the inputs are matched, the bindings give the outputs' shapes.
// Tracing infers shapes this way, and every execution checks them again.

#ifndef SHOAL_XLA_SHAPES_H_
#define SHOAL_XLA_SHAPES_H_

#include "shoal/op.h"

enum { SHOAL_MAX_AXES = 32 };  // of an array, and of the names in an op

// The sizes bound so far, to axis names and to "...".
typedef struct shoal_axes {
  size_t count;
  struct shoal_axis {
    const char* name;  // not NUL-terminated
    size_t length;     // of the name
    int64_t size;
    const char* source;  // what bound it, for error messages
  } named[SHOAL_MAX_AXES + SHOAL_MAX_DECLARED];

  // the batch axes, which "..." stands for
  const char* batch_source;  // the array that bound them, or NULL
  int batch_rank;
  const int64_t* batch_dims;
  size_t batch;  // their product
} shoal_axes;

// Returns the length of a list of specs, which ends at the first without a name.
size_t shoal_count_specs(const shoal_buffer_spec specs[SHOAL_MAX_DECLARED]);

// Checks that a declaration is well formed, and that every axis of its outputs can be known.
// `owner` is the op that declares the constants.
shoal_status shoal_shapes_check(const shoal_op* op, const shoal_op* owner, shoal_error* error);

// Clears the bindings, and then binds the op's integer attributes, unless `values` is NULL.
void shoal_axes_init(shoal_axes* axes, const shoal_op* op, const shoal_attribute* values);

// Checks the dtypes and shapes of arrays against their specs, and binds any new axis names.
shoal_status shoal_axes_match(shoal_axes* axes, const shoal_buffer_spec* specs,
                              const shoal_buffer* buffers, size_t count, shoal_error* error);

// Computes an output's shape from the bindings.
shoal_status shoal_axes_infer(const shoal_axes* axes, const shoal_buffer_spec* spec, int* rank,
                              int64_t dims[SHOAL_MAX_AXES], shoal_error* error);

// Returns the size of a named axis, or -1 if it is not bound.
int64_t shoal_axes_size(const shoal_axes* axes, const char* name);

#endif  // SHOAL_XLA_SHAPES_H_
