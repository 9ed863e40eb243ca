// A batched memcpy: one kernel launch that copies many regions between device memory and pinned
// host memory, which the GPU can address directly.
//
// XLA gives each array an allocation of its own, and a cuMemcpy for each would pay a driver call's
// latency every time. The kernel can also copy only what has changed, for the mirrors of slots.h.

#ifndef SHOAL_CUDA_BATCHED_COPY_H_
#define SHOAL_CUDA_BATCHED_COPY_H_

#include "cuda/kernels.h"

enum {
  SHOAL_MAX_REGIONS = 80,   // per launch: what fits in a kernel's 4 kB of parameters
  SHOAL_CHUNK_BYTES = 256,  // the unit in which the host tracks changes
};

// One copy. The kernel reads this struct by offset.
typedef struct shoal_copy_region {
  const void* from;
  void* to;
  size_t bytes;

  // These are optional, and need `bytes` to be whole chunks and the addresses 16-byte aligned.
  void* shadow;   // a copy of `to` on the device; only words that differ are written, to both
  void* also_to;  // a second destination, which gets the same writes as `to`
  const uint32_t* chunks;  // the indices of the only chunks to copy; `bytes` is their total size
} shoal_copy_region;

// The regions queued for one launch. Set `module` and `stream`, and zero `count`.
typedef struct shoal_batched_copy {
  shoal_module* module;
  cu_stream stream;
  size_t count;
  shoal_copy_region regions[SHOAL_MAX_REGIONS];
} shoal_batched_copy;

// Finds or loads the kernel's module on a device.
shoal_status shoal_batched_copy_load(shoal_device* device, shoal_module** module,
                                     shoal_error* error);

// Queues a region, unless it is empty. A full batch is flushed first.
shoal_status shoal_batched_copy_add(shoal_batched_copy* copy, shoal_copy_region region,
                                    shoal_error* error);

// Enqueues the queued regions on the stream, in one launch, and empties the batch.
shoal_status shoal_batched_copy_flush(shoal_batched_copy* copy, shoal_error* error);

#endif  // SHOAL_CUDA_BATCHED_COPY_H_
