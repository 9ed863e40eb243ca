// A request: one stage of one call of an op, be it the engine's or a user's.
//
// XLA calls a handler at several stages (docs/stages.md), and frame.c makes a request for each.
// shoal_request_prepare does the work common to all stages. shoal_request_run then picks the way to
// run the op: its `cpu` hook on the CPU, its `cuda` hook on a GPU, or, on a GPU with no `cuda`
// hook, `cpu` through pinned memory (cuda/staging.h). A hook sees only the request's shoal_op_call.

#ifndef SHOAL_XLA_REQUEST_H_
#define SHOAL_XLA_REQUEST_H_

#include "cuda/kernels.h"
#include "cuda/staging.h"
#include "xla/abi.h"
#include "xla/shapes.h"

typedef struct shoal_request {
  shoal_op_call call;           // first, so that the services can cast a hook's call to its request
  const xla_frame* frame;       // NULL in set_up and tear_down
  shoal_device* device;         // NULL on the CPU, and in instantiate
  shoal_module* module;         // the op's kernels, if it has any
  const shoal_axes* axes;       // the sizes for shoal_op_size, or NULL
  struct shoal_block** blocks;  // the list that shoal_op_allocate adds to; NULL outside set-up
  bool has_launched;            // the hook has enqueued a kernel through shoal_op_launch
  shoal_attribute attributes[SHOAL_MAX_DECLARED];
} shoal_request;

void shoal_request_init(shoal_request* request, const xla_frame* frame, bool is_cuda);

// Reads the attributes that `specs` declares into `values`, with defaults for those that are absent
// and optional. Stops after `max_specs`, or at the first spec without a name.
shoal_status shoal_attributes_read(const xla_frame* frame, const shoal_attribute_spec* specs,
                                   size_t max_specs, shoal_attribute* values, shoal_error* error);

// Reads the op's attributes and, for CUDA, checks or loads its kernels. Call it before any hook.
shoal_status shoal_request_prepare(shoal_request* request, const shoal_op* op, bool has_kernels,
                                   shoal_error* error);

// Runs the op in the execute stage. In initialize, it reserves staging memory if the op needs it.
shoal_status shoal_request_run(shoal_request* request, const shoal_op* op, shoal_error* error);

// Frees the allocations of shoal_op_allocate. For memory on a GPU, that device's context must be
// current, and its work on the memory finished.
void shoal_blocks_free(struct shoal_block* blocks);

#endif  // SHOAL_XLA_REQUEST_H_
