#include "cuda/device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

// A linked list that only ever grows, so a lookup takes no lock.
static _Atomic(shoal_device*) devices;
static pthread_mutex_t devices_mutex = PTHREAD_MUTEX_INITIALIZER;

static shoal_device* find(cu_context context) {
  shoal_device* device = atomic_load(&devices);
  while (device && device->context != context) device = device->next;
  return device;
}

static shoal_status query_properties(shoal_device* device, shoal_error* error) {
  static const unsigned attributes[] = {CUDA_MAJOR_CAPABILITY, CUDA_MINOR_CAPABILITY,
                                        CUDA_MAX_SHARED_BYTES};
  int values[3] = {0};
  shoal_status status = SHOAL_CUDA(error, cuCtxGetDevice, &device->ordinal);
  for (int i = 0; !status && i < 3; i++) {
    status = SHOAL_CUDA(error, cuDeviceGetAttribute, &values[i], attributes[i], device->ordinal);
  }
  device->arch = 10 * values[0] + values[1];
  device->max_shared_bytes = values[2];

  // retain the primary context, which XLA uses, so that it outlives our modules and memory
  cu_context primary = NULL;
  return status ? status : SHOAL_CUDA(error, cuDevicePrimaryCtxRetain, &primary, device->ordinal);
}

static shoal_status add(cu_context context, shoal_error* error) {
  shoal_device* device = calloc(1, sizeof *device);
  if (!device) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a GPU's record");
  shoal_status status = query_properties(device, error);
  if (status) {
    free(device);
    return status;
  }
  device->context = context;
  device->cores = shoal_system_limits().cores;
  device->next = atomic_load(&devices);
  pthread_mutex_init(&device->mutex, NULL);
  atomic_store(&devices, device);
  return SHOAL_OK;
}

shoal_status shoal_device_current(shoal_device** device, shoal_error* error) {
  cu_context context = NULL;
  shoal_status status = shoal_cuda_load(error);
  if (!status) status = SHOAL_CUDA(error, cuCtxGetCurrent, &context);
  if (status) return status;
  if (!context) return shoal_fail(error, SHOAL_BAD_STATE, "this thread has no CUDA context");
  if (!find(context)) {
    pthread_mutex_lock(&devices_mutex);
    if (!find(context)) status = add(context, error);
    pthread_mutex_unlock(&devices_mutex);
  }
  *device = find(context);
  return status;
}

shoal_status shoal_device_allocate(size_t bytes, cu_stream stream, void** memory,
                                   shoal_error* error) {
  cu_address address = 0;
  shoal_status status = SHOAL_CUDA(error, cuMemAlloc_v2, &address, bytes);
  if (status) return status;
  memcpy(memory, &address, sizeof *memory);
  return SHOAL_CUDA(error, cuMemsetD8Async, address, 0, bytes, stream);
}
