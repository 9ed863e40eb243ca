// The part of the CUDA driver API that Shoal uses, declared here so that building needs no toolkit.
//
// libcuda.so.1 is opened with dlopen on first use, so one build serves machines with and without
// it. Call shoal_cuda_load first, and then the driver through SHOAL_CUDA, which turns a failure
// into a status and a message. Clean-up code that ignores failures calls through `shoal_cuda`
// directly. tests/cuda/driver_check.c compares these declarations with cuda.h.

#ifndef SHOAL_CUDA_DRIVER_H_
#define SHOAL_CUDA_DRIVER_H_

#include "shoal/types.h"

typedef unsigned cu_result;
typedef unsigned long long cu_address;
typedef struct CUctx_st* cu_context;
typedef struct CUstream_st* cu_stream;
typedef struct CUevent_st* cu_event;
typedef struct CUmod_st* cu_module;
typedef struct CUfunc_st* cu_function;

// Constants of cuda.h, under shorter names. Each line is one of its enums or sets of flags.
enum { CUDA_OUT_OF_MEMORY = 2 };
enum { CUDA_PORTABLE_MEMORY = 1, CUDA_MAPPED_MEMORY = 2 };
enum { CUDA_EVENT_BLOCKING_SYNC = 1, CUDA_EVENT_DISABLE_TIMING = 2 };
enum { CUDA_MAJOR_CAPABILITY = 75, CUDA_MINOR_CAPABILITY = 76, CUDA_MAX_SHARED_BYTES = 97 };
enum { CUDA_DYNAMIC_SHARED_BYTES = 8 };
enum { CUDA_RELAXED_CAPTURE = 2 };

// The driver's functions, as an X macro. The names must be exactly these: some also exist without
// _v2, for 32-bit pointers. cuCtxSynchronize is left out on purpose: it invalidates the graphs that
// other threads are capturing.
#define SHOAL_CUDA_FUNCTIONS(X)                                                              \
  X(cuDriverGetVersion, (int* version))                                                      \
  X(cuGetErrorName, (cu_result result, const char** name))                                   \
  X(cuGetErrorString, (cu_result result, const char** text))                                 \
  X(cuDeviceGetAttribute, (int* value, unsigned attribute, int device))                      \
  X(cuDevicePrimaryCtxRetain, (cu_context * context, int device))                            \
  X(cuCtxGetCurrent, (cu_context * context))                                                 \
  X(cuCtxGetDevice, (int* device))                                                           \
  X(cuCtxPushCurrent_v2, (cu_context context))                                               \
  X(cuCtxPopCurrent_v2, (cu_context * context))                                              \
  X(cuMemHostAlloc, (void** memory, size_t bytes, unsigned flags))                           \
  X(cuMemFreeHost, (void* memory))                                                           \
  X(cuMemAlloc_v2, (cu_address * memory, size_t bytes))                                      \
  X(cuMemFree_v2, (cu_address memory))                                                       \
  X(cuMemcpyHtoDAsync_v2, (cu_address to, const void* from, size_t bytes, cu_stream stream)) \
  X(cuMemsetD8Async, (cu_address to, unsigned char value, size_t bytes, cu_stream stream))   \
  X(cuStreamSynchronize, (cu_stream stream))                                                 \
  X(cuStreamIsCapturing, (cu_stream stream, unsigned* status))                               \
  X(cuStreamWaitEvent, (cu_stream stream, cu_event event, unsigned flags))                   \
  X(cuThreadExchangeStreamCaptureMode, (unsigned* mode))                                     \
  X(cuEventCreate, (cu_event * event, unsigned flags))                                       \
  X(cuEventRecord, (cu_event event, cu_stream stream))                                       \
  X(cuEventSynchronize, (cu_event event))                                                    \
  X(cuEventDestroy_v2, (cu_event event))                                                     \
  X(cuModuleLoadData, (cu_module * module, const void* image))                               \
  X(cuModuleGetFunction, (cu_function * function, cu_module module, const char* name))       \
  X(cuModuleUnload, (cu_module module))                                                      \
  X(cuFuncSetAttribute, (cu_function function, unsigned attribute, int value))               \
  X(cuLaunchKernel,                                                                          \
    (cu_function function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,          \
     unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,      \
     cu_stream stream, void** parameters, void** extra))

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a name and a list of parameters
#define SHOAL_CUDA_MEMBER(name, parameters) cu_result(*name) parameters;
typedef struct shoal_cuda_driver {
  SHOAL_CUDA_FUNCTIONS(SHOAL_CUDA_MEMBER)
} shoal_cuda_driver;

// The table of function pointers, valid once shoal_cuda_load has succeeded.
extern shoal_cuda_driver shoal_cuda;

// Loads the driver on the first call. Later calls return the same status and message.
shoal_status shoal_cuda_load(shoal_error* error);

// Turns a driver function's result into a status, with a message that names the function.
shoal_status shoal_cuda_check(cu_result result, const char* function, shoal_error* error);

// Calls a driver function with the remaining arguments, and returns its result as a status.
#define SHOAL_CUDA(error, function, ...) \
  shoal_cuda_check(shoal_cuda.function(__VA_ARGS__), #function, error)

#endif  // SHOAL_CUDA_DRIVER_H_
