#include "cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/images.h"

// CUDA's limits on a grid's y and z, and on the threads in a block.
enum { MAX_BLOCKS_YZ = 65535, MAX_THREADS = 1024 };

typedef struct kernel {
  const char* name;
  size_t num_parameters;
  cu_function function;
  size_t shared_limit;  // the limit set on its dynamic shared memory; under the device's mutex
} kernel;

// One allocation holds the struct, its kernels and its two strings.
struct shoal_module {
  shoal_module* next;
  shoal_device* device;
  cu_module loaded;
  char* digest;
  char* names;          // a copy of shoal_code.kernels, split in place into the kernels' names
  size_t shared_bytes;  // from the image's header
  size_t num_kernels;
  kernel kernels[];
};

//------------------------------------------- loading ---------------------------------------------

// Replaces the message of a failure to load, if the code is too new for the driver. The driver
// itself says only that the image is invalid.
static void explain_if_too_new(int cuda_version, shoal_error* error) {
  int driver = 0;
  if (shoal_cuda.cuDriverGetVersion(&driver) || cuda_version <= driver / 1000) return;
  shoal_fail(
      error, SHOAL_BAD_STATE,
      "this program's GPU code was compiled with CUDA %d, but the driver is for CUDA %d.%d; "
      "upgrade the driver, or trace the program again with that version's tools. For Triton, "
      "name such a ptxas in TRITON_PTXAS_BLACKWELL_PATH",
      cuda_version, driver / 1000, driver % 1000 / 10);
}

static shoal_status load_image(shoal_module* module, const shoal_code* code, shoal_error* error) {
  const shoal_attribute* images = &code->images;
  shoal_image image = {{.size = (uint32_t)images->length}, images->text};
  if (!code->is_ptx &&
      shoal_images_choose(images->text, images->length, module->device->arch, &image, error)) {
    return SHOAL_BAD_STATE;
  }
  module->shared_bytes = image.header.shared_bytes;

  // copy the code, as the driver needs a cubin to be aligned and PTX to be NUL-terminated
  char* copy = calloc(1, (size_t)image.header.size + 1);
  if (!copy) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a GPU's code");
  memcpy(copy, image.code, image.header.size);
  cu_module loaded = NULL;
  shoal_status status = SHOAL_CUDA(error, cuModuleLoadData, &loaded, copy);
  if (!status) module->loaded = loaded;
  free(copy);
  if (status && !code->is_ptx) {
    explain_if_too_new(shoal_images_cuda_version(images->text, images->length, &image), error);
  }
  return status;
}

// Looks up every kernel of a module at once. The driver loads a kernel lazily, on its first lookup,
// and that may wait for the whole device.
static shoal_status load_kernels(shoal_module* module, shoal_error* error) {
  shoal_status status = SHOAL_OK;
  for (char* rest = module->names; !status && rest && *rest;) {
    char* count = strsep(&rest, " ");
    kernel* entry = &module->kernels[module->num_kernels++];
    entry->name = strsep(&count, "/");
    entry->num_parameters = count ? strtoul(count, NULL, 10) : 0;
    status = SHOAL_CUDA(error, cuModuleGetFunction, &entry->function, module->loaded, entry->name);
  }
  return status;
}

// Loads a module in the relaxed stream-capture mode. XLA may be capturing a graph on this thread,
// and the default mode forbids loading then.
static shoal_status load_relaxed(shoal_module* module, const shoal_code* code, shoal_error* error) {
  unsigned mode = CUDA_RELAXED_CAPTURE;
  shoal_status status = SHOAL_CUDA(error, cuThreadExchangeStreamCaptureMode, &mode);
  if (status) return status;
  status = load_image(module, code, error);
  if (!status) status = load_kernels(module, error);
  if (status && module->loaded) shoal_cuda.cuModuleUnload(module->loaded);
  shoal_cuda.cuThreadExchangeStreamCaptureMode(&mode);
  return status;
}

// Loads a module and puts it first in the device's list. The caller holds the device's mutex.
static shoal_status add(shoal_device* device, const shoal_code* code, shoal_error* error) {
  size_t max_kernels = 1;
  for (size_t i = 0; i < code->kernels.length; i++) max_kernels += code->kernels.text[i] == ' ';
  size_t head = sizeof(shoal_module) + max_kernels * sizeof(kernel);
  shoal_module* module = calloc(1, head + code->digest.length + code->kernels.length + 2);
  if (!module) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a GPU's code");
  module->next = device->modules;
  module->device = device;
  module->digest = memcpy((char*)module + head, code->digest.text, code->digest.length);
  module->names =
      memcpy(module->digest + code->digest.length + 1, code->kernels.text, code->kernels.length);

  shoal_status status = load_relaxed(module, code, error);
  if (status) {
    free(module);
  } else {
    device->modules = module;
  }
  return status;
}

shoal_status shoal_module_find(shoal_device* device, const shoal_code* code, shoal_module** module,
                               shoal_error* error) {
  pthread_mutex_lock(&device->mutex);
  shoal_module* found = device->modules;
  while (found && (strlen(found->digest) != code->digest.length ||
                   memcmp(found->digest, code->digest.text, code->digest.length) != 0)) {
    found = found->next;
  }
  shoal_status status = found ? SHOAL_OK : add(device, code, error);
  *module = found ? found : device->modules;
  pthread_mutex_unlock(&device->mutex);
  return status;
}

//------------------------------------------ launching --------------------------------------------

// Raises a kernel's limit on dynamic shared memory to `bytes`, if it is lower.
static shoal_status raise_shared_limit(shoal_device* device, kernel* entry, size_t bytes,
                                       shoal_error* error) {
  if (bytes > (size_t)device->max_shared_bytes) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the kernel %s needs %zu bytes of shared memory, but this card has %d",
                      entry->name, bytes, device->max_shared_bytes);
  }
  shoal_status status = SHOAL_OK;
  pthread_mutex_lock(&device->mutex);
  if (bytes > entry->shared_limit) {
    status = SHOAL_CUDA(error, cuFuncSetAttribute, entry->function, CUDA_DYNAMIC_SHARED_BYTES,
                        (int)bytes);
    if (!status) entry->shared_limit = bytes;
  }
  pthread_mutex_unlock(&device->mutex);
  return status;
}

// Checks a launch's number of arguments against the kernel, and its sizes against CUDA's limits.
static shoal_status check_launch(const kernel* entry, const shoal_launch* launch,
                                 shoal_error* error) {
  size_t count = 0;
  while (count < SHOAL_MAX_PARAMETERS && launch->parameters[count]) count++;
  if (count != entry->num_parameters) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the kernel %s takes %zu parameters, not %zu",
                      entry->name, entry->num_parameters, count);
  }
  double threads = 1;
  for (int i = 0; i < 3; i++) threads *= launch->threads[i] ? (double)launch->threads[i] : 1;
  const size_t* blocks = launch->blocks;
  if (threads <= MAX_THREADS && blocks[0] <= INT32_MAX && blocks[1] <= MAX_BLOCKS_YZ &&
      blocks[2] <= MAX_BLOCKS_YZ) {
    return SHOAL_OK;
  }
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "the kernel %s is given (%zu, %zu, %zu) blocks of %.0f threads, but CUDA allows "
      "at most (%d, %d, %d) of %d",
      entry->name, blocks[0], blocks[1], blocks[2], threads, INT32_MAX, MAX_BLOCKS_YZ,
      MAX_BLOCKS_YZ, MAX_THREADS);
}

static unsigned or_one(size_t size) {
  return size ? (unsigned)size : 1;
}

shoal_status shoal_module_launch(shoal_module* module, cu_stream stream, const shoal_launch* launch,
                                 shoal_error* error) {
  const char* name = launch->kernel ? launch->kernel : "";
  kernel* entry = module->kernels;
  while (entry < module->kernels + module->num_kernels && strcmp(entry->name, name) != 0) entry++;
  if (entry == module->kernels + module->num_kernels) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "there is no kernel '%s'; it must be declared extern \"C\" __global__", name);
  }

  size_t shared_bytes = module->shared_bytes + launch->shared_bytes;
  shoal_status status = check_launch(entry, launch, error);
  if (!status && shared_bytes)
    status = raise_shared_limit(module->device, entry, shared_bytes, error);
  if (status || !launch->blocks[0]) return status;
  const size_t* blocks = launch->blocks;
  const size_t* threads = launch->threads;
  return SHOAL_CUDA(error, cuLaunchKernel, entry->function, or_one(blocks[0]), or_one(blocks[1]),
                    or_one(blocks[2]), or_one(threads[0]), or_one(threads[1]), or_one(threads[2]),
                    (unsigned)shared_bytes, stream, (void**)launch->parameters, NULL);
}
