// One stage of one call of an op, be it the engine's or a user's. docs/stages.md has the stages.

#ifndef SHOAL_XLA_REQUEST_H_
#define SHOAL_XLA_REQUEST_H_

#include "cuda/kernels.h"
#include "cuda/staging.h"
#include "xla/abi.h"
#include "xla/shapes.h"

typedef struct shoal_request {
  shoal_op_call call;  // first, so that what a hook calls can find the rest
  const xla_frame* frame;
  shoal_device* device;  // NULL on the CPU, and in instantiate
  shoal_module* module;  // the op's kernels, if it has any
  const shoal_axes* axes;
  struct shoal_block** blocks;  // where set_up's memory is listed, while it runs
  bool has_launched;            // a kernel, through shoal_op_launch
  shoal_attribute attributes[SHOAL_MAX_DECLARED];
} shoal_request;

void shoal_request_init(shoal_request* request, const xla_frame* frame, bool is_cuda);

// Reads the attributes that are declared, up to the first without a name.
shoal_status shoal_attributes_read(const xla_frame* frame, const shoal_attribute_spec* specs,
                                   size_t most, shoal_attribute* values, shoal_error* error);

// Does what comes before any of an op's hooks: reads its attributes, and checks or loads its
// kernels.
shoal_status shoal_request_prepare(shoal_request* request, const shoal_op* op, bool has_kernels,
                                   shoal_error* error);

// Runs the op in the execute stage, and in initialize gets ready to.
shoal_status shoal_request_run(shoal_request* request, const shoal_op* op, shoal_error* error);

// Frees what shoal_op_allocate gave. Any device must be current, and done with it.
void shoal_blocks_free(struct shoal_block* blocks);

#endif  // SHOAL_XLA_REQUEST_H_
