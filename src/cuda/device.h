// Shoal's record of each GPU: its properties, its loaded modules (kernels.h) and its idle staging
// slots (slots.h). A record is made on first use, and lasts as long as the process.

#ifndef SHOAL_CUDA_DEVICE_H_
#define SHOAL_CUDA_DEVICE_H_

#include <pthread.h>

#include "cuda/driver.h"

typedef struct shoal_device {
  struct shoal_device* next;
  cu_context context;
  int ordinal;
  int arch;              // the compute capability, such as 90 for 9.0
  int max_shared_bytes;  // the opt-in limit of shared memory per block
  int cores;             // of the host; cached, as the lookup is too slow for every call

  pthread_mutex_t mutex;  // guards the lists, and is never held while waiting for a stream
  struct shoal_module* modules;
  struct shoal_slot* idle_slots;  // the most recently used first
} shoal_device;

// Finds the device whose context is current on this thread, or makes its record. XLA makes the
// context current in the stages that have a stream.
shoal_status shoal_device_current(shoal_device** device, shoal_error* error);

// Allocates memory on the current device, and enqueues its zeroing on the stream. Even after a
// failure, the caller must free any pointer that was stored in `memory`.
shoal_status shoal_device_allocate(size_t bytes, cu_stream stream, void** memory,
                                   shoal_error* error);

#endif  // SHOAL_CUDA_DEVICE_H_
