// The few functions of NVIDIA's other libraries that JAX's plugin calls as it starts.
//
// This file is built under each one's name: the runtime, cuDNN and NVML. The real ones need parts
// of the driver that are not documented. A program that needs more of them fails, and says so.

#include "cuda/stand_in/devices.h"

#pragma GCC visibility push(default)

// Defines a function that succeeds and does nothing. It ignores its arguments.
#define SUCCEEDS(name) \
  int name(void) {     \
    return 0;          \
  }

//------------------------------------------ the runtime ------------------------------------------

int cudaRuntimeGetVersion(int* version) {
  return cuDriverGetVersion(version);
}

int cudaDriverGetVersion(int* version) {
  return cuDriverGetVersion(version);
}

int cudaGetDeviceCount(int* count) {
  return cuDeviceGetCount(count);
}

int cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return cuDeviceGetPCIBusId(text, length, device);
}

const char* cudaGetErrorString(int error) {
  return "the stand-in has no CUDA runtime";
}

const char* cudaGetErrorName(int error) {
  return cudaGetErrorString(error);
}

SUCCEEDS(cudaGetLastError)
SUCCEEDS(cudaPeekAtLastError)

// The plugin's own kernels are registered as it loads. They are machine code, and cannot be run.
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): NVIDIA's names
void** __cudaRegisterFatBinary(void* binary) {
  static void* handle;
  return &handle;
}

SUCCEEDS(__cudaRegisterFatBinaryEnd)
SUCCEEDS(__cudaUnregisterFatBinary)
SUCCEEDS(__cudaRegisterFunction)
SUCCEEDS(__cudaRegisterVar)
SUCCEEDS(__cudaInitModule)
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

//--------------------------------------------- cuDNN ---------------------------------------------

// XLA refuses a cuDNN that is older than the one that it was built with.
enum { CUDNN_MAJOR = 9, CUDNN_MINOR = 99 };

size_t cudnnGetVersion(void) {
  return 10000 * CUDNN_MAJOR + 100 * CUDNN_MINOR;
}

int cudnnGetProperty(int which, int* value) {
  *value = which == 0 ? CUDNN_MAJOR : which == 1 ? CUDNN_MINOR : 0;
  return 0;
}

int cudnnCreate(void** handle) {
  *handle = handle;
  return 0;
}

SUCCEEDS(cudnnDestroy)
SUCCEEDS(cudnnSetStream)

//--------------------------------------------- NVML ----------------------------------------------

SUCCEEDS(nvmlInit_v2)
SUCCEEDS(nvmlShutdown)
SUCCEEDS(nvmlDeviceGetHandleByPciBusId_v2)
SUCCEEDS(nvmlDeviceGetHandleByIndex)
SUCCEEDS(nvmlDeviceGetHandleByIndex_v2)
SUCCEEDS(nvmlSystemGetNVMLVersion)

const char* nvmlErrorString(int error) {
  return "the stand-in has no NVML";
}

int nvmlDeviceGetCurrPcieLinkGeneration(void* device, unsigned* generation) {
  *generation = 5;
  return 0;
}

int nvmlDeviceGetCurrPcieLinkWidth(void* device, unsigned* width) {
  *width = 16;
  return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned length) {
  (void)snprintf(text, length, "580.0.0");
  return 0;
}

// XLA asks for one field, the number of NVLinks. The cards have none.
typedef struct nvml_field {
  uint64_t question[3];
  unsigned type;  // 1 for an unsigned int
  unsigned error;
  uint64_t value;
} nvml_field;

int nvmlDeviceGetFieldValues(void* device, int count, nvml_field* fields) {
  for (int i = 0; i < count; i++) fields[i] = (nvml_field){{fields[i].question[0]}, .type = 1};
  return 0;
}

int nvmlDeviceGetNvLinkState(void* device, unsigned link, int* is_active) {
  *is_active = 0;
  return 0;
}

SUCCEEDS(nvmlDeviceGetNvLinkCapability)
SUCCEEDS(nvmlDeviceGetGpuFabricInfoV)

#pragma GCC visibility pop
