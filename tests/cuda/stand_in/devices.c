#include "cuda/stand_in/devices.h"

enum { MAX_DEPTH = 8 };

// XLA takes a share of this, but only what it touches costs memory.
#define MEMORY_BYTES ((size_t)4 << 30)

static struct CUctx_st contexts[NUM_DEVICES] = {{0}, {1}};
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;

static int setting(const char* name, int preset) {
  const char* text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : preset;
}

int card_arch(void) {
  return setting("STAND_IN_ARCH", 90);
}

int driver_version(void) {
  return setting("STAND_IN_DRIVER_VERSION", CUDA_VERSION);
}

CUcontext context_of(CUdevice device) {
  CHECK(device >= 0 && device < NUM_DEVICES);
  return &contexts[device];
}

CUcontext current_context(void) {
  if (!depth) STOP("this call needs a current context");
  return stack[depth - 1];
}

//-------------------------------------------- cards ----------------------------------------------

CUresult cuInit(unsigned Flags) {
  return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = driver_version();
  return CUDA_SUCCESS;
}

// NVIDIA's own libraries get the undocumented part of the driver from this. NVRTC does without.
CUresult cuGetExportTable(const void** ppExportTable, const CUuuid* pExportTableId) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int* count) {
  *count = setting("STAND_IN_DEVICES", 1);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = context_of(ordinal)->device;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  (void)snprintf(name, (size_t)len, "NVIDIA H100 (stand-in)");  // Pallas goes by the start
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* pciBusId, int len, CUdevice dev) {
  (void)snprintf(pciBusId, (size_t)len, "0000:f%d:00.0", dev);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice dev) {
  memset(uuid, dev + 1, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice dev) {
  *bytes = MEMORY_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *free = *total = MEMORY_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice dev, CUdevice peerDev) {
  *canAccessPeer = 0;
  return CUDA_SUCCESS;
}

// An attribute that is not listed is a feature that the card lacks.
CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
#define OF(name) [CU_DEVICE_ATTRIBUTE_##name]
  const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
      OF(COMPUTE_CAPABILITY_MAJOR) = card_arch() / 10,
      OF(COMPUTE_CAPABILITY_MINOR) = card_arch() % 10,
      OF(MULTIPROCESSOR_COUNT) = 132,
      OF(CLOCK_RATE) = 1980000,
      OF(MEMORY_CLOCK_RATE) = 2619000,
      OF(GLOBAL_MEMORY_BUS_WIDTH) = 5120,
      OF(L2_CACHE_SIZE) = 52428800,
      OF(WARP_SIZE) = 32,
      OF(MAX_THREADS_PER_BLOCK) = MOST_THREADS,
      OF(MAX_THREADS_PER_MULTIPROCESSOR) = 2048,
      OF(MAX_BLOCKS_PER_MULTIPROCESSOR) = 32,
      OF(MAX_BLOCK_DIM_X) = MOST_THREADS,
      OF(MAX_BLOCK_DIM_Y) = MOST_THREADS,
      OF(MAX_BLOCK_DIM_Z) = 64,
      OF(MAX_GRID_DIM_X) = INT32_MAX,
      OF(MAX_GRID_DIM_Y) = 65535,
      OF(MAX_GRID_DIM_Z) = 65535,
      OF(MAX_REGISTERS_PER_BLOCK) = 65536,
      OF(MAX_REGISTERS_PER_MULTIPROCESSOR) = 65536,
      OF(MAX_SHARED_MEMORY_PER_BLOCK) = UNASKED_SHARED_BYTES,
      OF(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) = MOST_SHARED_BYTES,
      OF(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) = MOST_SHARED_BYTES + 1024,
      OF(RESERVED_SHARED_MEMORY_PER_BLOCK) = 1024,
      OF(TOTAL_CONSTANT_MEMORY) = 65536,
      OF(CAN_MAP_HOST_MEMORY) = 1,
      OF(UNIFIED_ADDRESSING) = 1,
      OF(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) = 1,
  };
  CALL_OR_FAIL();
  CHECK(context_of(dev) && attrib < CU_DEVICE_ATTRIBUTE_MAX);
  *pi = values[attrib];
  return CUDA_SUCCESS;
}

//------------------------------------------- contexts --------------------------------------------

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
  CALL_OR_FAIL();
  *pctx = context_of(dev);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned* flags, int* active) {
  *flags = 0;
  *active = 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags) {
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  CALL_OR_FAIL();
  *pctx = depth ? current_context() : NULL;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  CALL_OR_FAIL();
  *device = current_context()->device;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  if (depth) depth--;
  if (ctx) stack[depth++] = ctx;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  CALL_OR_FAIL();
  CHECK(ctx && depth < MAX_DEPTH);
  stack[depth++] = ctx;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* pctx) {
  CALL();
  CUcontext popped = current_context();
  if (pctx) *pctx = popped;
  depth--;
  return result;
}

CUresult cuCtxGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  *leastPriority = 0;
  *greatestPriority = -5;
  return CUDA_SUCCESS;
}
