#include "cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/images.h"

enum { MOST_BLOCKS_YZ = 65535, MOST_THREADS = 1024 };

typedef struct kernel {
  const char* name;
  size_t num_parameters;
  cu_function function;
  size_t granted_bytes;  // of dynamic shared memory; the device's mutex guards it
} kernel;

struct shoal_module {
  shoal_module* next;
  shoal_device* device;
  cu_module loaded;
  char* digest;
  char* names;
  size_t shared_bytes;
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

  // the driver needs machine code aligned, and text ended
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

// The driver loads a kernel only when it is asked for, which may wait for the whole device. So all
// are asked for now.
static shoal_status load_kernels(shoal_module* module, shoal_error* error) {
  shoal_status status = SHOAL_OK;
  for (char* rest = module->names; !status && rest && *rest;) {
    char* count = strsep(&rest, " ");
    kernel* own = &module->kernels[module->num_kernels++];
    own->name = strsep(&count, "/");
    own->num_parameters = count ? strtoul(count, NULL, 10) : 0;
    status = SHOAL_CUDA(error, cuModuleGetFunction, &own->function, module->loaded, own->name);
  }
  return status;
}

// XLA may be recording a graph on this thread, which by default forbids such calls.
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

static shoal_status add(shoal_device* device, const shoal_code* code, shoal_error* error) {
  size_t most_kernels = 1;
  for (size_t i = 0; i < code->kernels.length; i++) most_kernels += code->kernels.text[i] == ' ';
  size_t head = sizeof(shoal_module) + most_kernels * sizeof(kernel);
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

static shoal_status grant_shared(shoal_device* device, kernel* own, size_t bytes,
                                 shoal_error* error) {
  if (bytes > (size_t)device->most_shared_bytes) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the kernel %s needs %zu bytes of shared memory, but this card has %d",
                      own->name, bytes, device->most_shared_bytes);
  }
  shoal_status status = SHOAL_OK;
  pthread_mutex_lock(&device->mutex);
  if (bytes > own->granted_bytes) {
    status =
        SHOAL_CUDA(error, cuFuncSetAttribute, own->function, CUDA_DYNAMIC_SHARED_BYTES, (int)bytes);
    if (!status) own->granted_bytes = bytes;
  }
  pthread_mutex_unlock(&device->mutex);
  return status;
}

static shoal_status check_launch(const kernel* own, const shoal_launch* launch,
                                 shoal_error* error) {
  size_t count = 0;
  while (count < SHOAL_MAX_PARAMETERS && launch->parameters[count]) count++;
  if (count != own->num_parameters) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the kernel %s takes %zu parameters, not %zu",
                      own->name, own->num_parameters, count);
  }
  double threads = 1;
  for (int i = 0; i < 3; i++) threads *= launch->threads[i] ? (double)launch->threads[i] : 1;
  const size_t* blocks = launch->blocks;
  if (threads <= MOST_THREADS && blocks[0] <= INT32_MAX && blocks[1] <= MOST_BLOCKS_YZ &&
      blocks[2] <= MOST_BLOCKS_YZ) {
    return SHOAL_OK;
  }
  return shoal_fail(
      error, SHOAL_BAD_VALUE,
      "the kernel %s is given (%zu, %zu, %zu) blocks of %.0f threads, but CUDA allows "
      "at most (%d, %d, %d) of %d",
      own->name, blocks[0], blocks[1], blocks[2], threads, INT32_MAX, MOST_BLOCKS_YZ,
      MOST_BLOCKS_YZ, MOST_THREADS);
}

static unsigned or_one(size_t size) {
  return size ? (unsigned)size : 1;
}

shoal_status shoal_module_launch(shoal_module* module, cu_stream stream, const shoal_launch* launch,
                                 shoal_error* error) {
  const char* name = launch->kernel ? launch->kernel : "";
  kernel* own = module->kernels;
  while (own < module->kernels + module->num_kernels && strcmp(own->name, name) != 0) own++;
  if (own == module->kernels + module->num_kernels) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "there is no kernel '%s'; it must be declared extern \"C\" __global__", name);
  }

  size_t shared_bytes = module->shared_bytes + launch->shared_bytes;
  shoal_status status = check_launch(own, launch, error);
  if (!status && shared_bytes) status = grant_shared(module->device, own, shared_bytes, error);
  if (status || !launch->blocks[0]) return status;
  const size_t* blocks = launch->blocks;
  const size_t* threads = launch->threads;
  return SHOAL_CUDA(error, cuLaunchKernel, own->function, or_one(blocks[0]), or_one(blocks[1]),
                    or_one(blocks[2]), or_one(threads[0]), or_one(threads[1]), or_one(threads[2]),
                    (unsigned)shared_bytes, stream, (void**)launch->parameters, NULL);
}
