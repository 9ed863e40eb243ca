// What Shoal keeps for each GPU. It is made on first use, and lasts as long as the process.

#ifndef SHOAL_CUDA_DEVICE_H_
#define SHOAL_CUDA_DEVICE_H_

#include <pthread.h>

#include "cuda/driver.h"

typedef struct shoal_device {
  struct shoal_device* next;
  cu_context context;
  int ordinal;
  int arch;  // its compute capability, such as 90
  int most_shared_bytes;
  int cores;  // of the host, which are too slow to look up in every call

  pthread_mutex_t mutex;  // guards the lists, and is never held while waiting for a stream
  struct shoal_module* modules;
  struct shoal_slot* idle_slots;  // the last used comes first
} shoal_device;

// Finds the device whose context is current, as XLA makes it for the stages that have a stream.
shoal_status shoal_device_current(shoal_device** device, shoal_error* error);

// Gives zeroed memory on the current device, to work on the stream. Even if it fails, whatever it
// has put in `memory` must be freed.
shoal_status shoal_device_allocate(size_t bytes, cu_stream stream, void** memory,
                                   shoal_error* error);

#endif  // SHOAL_CUDA_DEVICE_H_
