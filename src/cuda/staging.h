// Staging: running host code on arrays that are on a GPU, through pinned host memory.
//
// This is how an op with only a `cpu` hook, such as a pool's step, runs in a program for CUDA:
//
//   1. One kernel launch copies all the inputs to pinned memory (batched_copy.h).
//   2. The thread waits for that, its only wait, and runs the hook on the copies.
//   3. One launch and at most one cuMemcpy are enqueued to copy the outputs to the device.
//
// Of a large array that is updated in place, only what has changed is copied, in either direction.
// slots.h explains how.

#ifndef SHOAL_CUDA_STAGING_H_
#define SHOAL_CUDA_STAGING_H_

#include "cuda/device.h"
#include "shoal/op.h"

enum { SHOAL_MAX_BUFFERS = 448 };  // of one call, inputs and outputs together

// Returns the size of a buffer's data, or 0 if its dtype is unknown.
size_t shoal_buffer_bytes(const shoal_buffer* buffer);

// Pins the memory and loads the kernel that shoal_staging_run will need for this call. Both may
// wait for the whole device, which can deadlock later, once other devices wait for it in a
// collective.
shoal_status shoal_staging_reserve(shoal_device* device, const shoal_op_call* call,
                                   shoal_error* error);

// Runs `hook` on host copies of a GPU call's arrays. `call` describes the copies while the hook
// runs, and is then restored. An output that aliases the input of the same index also does so on
// the host.
shoal_status shoal_staging_run(shoal_device* device, shoal_op_call* call, shoal_op_fn* hook,
                               shoal_error* error);

#endif  // SHOAL_CUDA_STAGING_H_
