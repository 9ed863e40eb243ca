#include "cuda/stand_in/modules.h"

#include "cuda/stand_in/capture.h"
#include "cuda/stand_in/devices.h"
#include "cuda/stand_in/images.h"

struct CUmod_st {
  CUcontext context;
  const ptx_module* code;
  bool is_unloaded;
  LIST(CUfunction) functions;
};

struct CUfunc_st {
  CUmodule module;
  const ptx_kernel* code;
  unsigned most_shared_bytes;
};

// Modules are never freed, as work in a queue may still need them.
static LIST(CUmodule) modules;

//------------------------------------------- modules ---------------------------------------------

// NVIDIA does not say whether loading is safe during a capture, so a watched call must not risk it.
static CUresult load(CUmodule* module, const void* image) {
  CHECK(!is_watched || (uintptr_t)image % 8 == 0);
  char* text = NULL;
  CUresult result = is_watched ? check_safe_to_block() : CUDA_SUCCESS;
  if (!result) result = read_image(image, &text);
  if (!result) {
    *module = zeroed(sizeof **module);
    **module = (struct CUmod_st){current_context(), ptx_read_module(text, current_context())};
    APPEND(modules, *module);
    counts.allocations += is_watched;
  }
  free(text);
  return result;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  CALL_OR_FAIL();
  return load(module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* fatCubin) {
  CALL_OR_FAIL();
  return load(module, fatCubin);
}

// The logs are empty.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions,
                            CUjit_option* options, void** optionValues) {
  CALL_OR_FAIL();
  for (unsigned i = 0; i < numOptions; i++) {
    if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ||
        options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
      optionValues[i] = NULL;
    }
  }
  return load(module, image);
}

CUresult cuModuleUnload(CUmodule hmod) {
  CALL();
  hmod->is_unloaded = true;
  return result;
}

CUresult cuModuleGetGlobal(CUdeviceptr* dptr, size_t* bytes, CUmodule hmod, const char* name) {
  CALL_OR_FAIL();
  ptx_span found = ptx_find_variable(hmod->code, name);
  if (dptr) *dptr = found.start;
  if (bytes) *bytes = found.bytes;
  return found.start ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

//------------------------------------------ functions --------------------------------------------

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod, const char* name) {
  CALL_OR_FAIL();
  const ptx_kernel* code = ptx_read_kernel(hmod->code, name);
  if (!code) return CUDA_ERROR_NOT_FOUND;
  *hfunc = zeroed(sizeof **hfunc);
  **hfunc = (struct CUfunc_st){hmod, code, UNASKED_SHARED_BYTES};
  APPEND(hmod->functions, *hfunc);
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  CALL_OR_FAIL();
  if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_SUCCESS;
  if (value > MOST_SHARED_BYTES) return CUDA_ERROR_INVALID_VALUE;
  hfunc->most_shared_bytes = (unsigned)value;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* pi, CUfunction_attribute attrib, CUfunction hfunc) {
  CALL_OR_FAIL();
  switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = MOST_THREADS; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *pi = 32; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      *pi = (int)hfunc->most_shared_bytes;
      break;
    default: *pi = 0;
  }
  return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction hfunc, CUfunc_cache config) {
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, CUfunction func,
                                                              int blockSize, size_t dynamicSMemSize,
                                                              unsigned flags) {
  *numBlocks = 2;
  return CUDA_SUCCESS;
}

//------------------------------------------- launches --------------------------------------------

CUresult prepare_launch(const CUDA_KERNEL_NODE_PARAMS* given, work** item) {
  CUfunction function = given->func;
  CHECK(!function->module->is_unloaded && !given->extra);
  ptx_launch launch = {function->code,
                       {given->gridDimX, given->gridDimY, given->gridDimZ},
                       {given->blockDimX, given->blockDimY, given->blockDimZ},
                       given->sharedMemBytes};
  double threads = (double)launch.threads[0] * launch.threads[1] * launch.threads[2];
  bool fits = launch.blocks[0] - 1 < INT32_MAX && launch.blocks[1] - 1 < 65535 &&
              launch.blocks[2] - 1 < 65535 && threads >= 1 && threads <= MOST_THREADS &&
              launch.threads[2] <= 64 && launch.shared_bytes <= function->most_shared_bytes;
  if (!fits) return CUDA_ERROR_INVALID_VALUE;
  launch.parameters = ptx_pack_parameters(function->code, given->kernelParams);
  *item = launch_work(launch, function->module->context);
  return CUDA_SUCCESS;
}

static CUresult launch_on(CUstream stream, CUDA_KERNEL_NODE_PARAMS given) {
  if (given.func->module->context != resolve_stream(stream)->context)
    STOP("another context's kernel is launched");
  work* item = NULL;
  CUresult result = prepare_launch(&given, &item);
  counts.launches += is_watched && !result;
  return result ? result : enqueue_work(stream, item);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void** kernelParams,
                        void** extra) {
  CALL_OR_FAIL();
  return launch_on(hStream,
                   (CUDA_KERNEL_NODE_PARAMS){f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY,
                                             blockDimZ, sharedMemBytes, kernelParams, extra});
}

// The attributes are for clusters and for overlapping launches. The interpreter takes a cluster's
// size from the kernel.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction f, void** kernelParams,
                          void** extra) {
  CALL_OR_FAIL();
  return launch_on(config->hStream, (CUDA_KERNEL_NODE_PARAMS){
                                        f, config->gridDimX, config->gridDimY, config->gridDimZ,
                                        config->blockDimX, config->blockDimY, config->blockDimZ,
                                        config->sharedMemBytes, kernelParams, extra});
}
