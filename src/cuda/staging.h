// Running host code on arrays that are on a GPU.
//
// One launch brings the inputs down, the thread waits once, and the code works in pinned memory. A
// launch and at most one copy then take the outputs up, without waiting. Of a large array that is
// updated in place, only what has changed crosses, either way.

#ifndef SHOAL_CUDA_STAGING_H_
#define SHOAL_CUDA_STAGING_H_

#include "cuda/device.h"
#include "shoal/op.h"

enum { SHOAL_MAX_BUFFERS = 192 };  // of one call, inputs and outputs together

// Returns 0 if its dtype is unknown.
size_t shoal_buffer_bytes(const shoal_buffer* buffer);

// Gets ready for such a call. Pinning memory and loading code may wait for the whole device, which
// is unsafe once other devices wait for it in a collective.
shoal_status shoal_staging_reserve(shoal_device* device, const shoal_op_call* call,
                                   shoal_error* error);

// Runs `hook` on a call that has been turned, for that while, into one with arrays on the host. An
// output that is the input of the same index is so there too.
shoal_status shoal_staging_run(shoal_device* device, shoal_op_call* call, shoal_op_fn* hook,
                               shoal_error* error);

#endif  // SHOAL_CUDA_STAGING_H_
