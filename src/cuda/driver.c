#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/system.h"

shoal_cuda_driver shoal_cuda;

static shoal_status load_status;
static shoal_error load_error;

// Stores the address of a driver function in `member`, or records that it is missing.
static void find(void* library, const char* name, void* member) {
  void* function = dlsym(library, name);
  memcpy(member, &function, sizeof function);
  if (function) return;
  load_status = shoal_fail(&load_error, SHOAL_BAD_STATE,
                           "NVIDIA's driver has no %s; Shoal needs one for CUDA 12 or later", name);
}

static void load(void) {
  void* library = dlopen(SHOAL_CUDA_DRIVER_FILE, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    load_status = shoal_fail(&load_error, SHOAL_BAD_STATE,
                             "NVIDIA's driver could not be loaded: %s", dlerror());
    return;
  }
#define FIND(name, parameters) find(library, #name, &shoal_cuda.name);
  SHOAL_CUDA_FUNCTIONS(FIND)
}

shoal_status shoal_cuda_load(shoal_error* error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (load_status && error) *error = load_error;
  return load_status;
}

shoal_status shoal_cuda_check(cu_result result, const char* function, shoal_error* error) {
  if (!result) return SHOAL_OK;
  const char* name = NULL;
  const char* text = NULL;
  shoal_cuda.cuGetErrorName(result, &name);
  shoal_cuda.cuGetErrorString(result, &text);
  return shoal_fail(error, result == CUDA_OUT_OF_MEMORY ? SHOAL_NO_MEMORY : SHOAL_BAD_STATE,
                    "%s failed with %s (%u): %s", function, name ? name : "a CUDA error", result,
                    text ? text : "the driver does not say more");
}
