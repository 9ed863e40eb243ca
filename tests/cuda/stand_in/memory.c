#include "cuda/stand_in/memory.h"

#include <malloc.h>
#include <search.h>

#include "cuda/stand_in/capture.h"
#include "cuda/stand_in/devices.h"

enum { ALIGNMENT = 256, PAGE_BYTES = 2 << 20, MOST_JUNK_BYTES = 16 << 20, JUNK = 0xa5 };

//------------------------------------------- regions ---------------------------------------------

static void* regions;  // a tree, for tsearch

// The tree's comparison. Regions that overlap compare equal, so a search finds any address in one.
static int order(const void* first, const void* second) {
  const region* a = first;
  const region* b = second;
  return (a->address >= b->address + b->bytes) - (b->address >= a->address + a->bytes);
}

const region* find_region(uint64_t address, size_t bytes) {
  region** found = tfind(&(region){address, 1}, &regions, order);
  return found && holds(*found, address, bytes) ? *found : NULL;
}

static const region* add_region(void* memory, size_t bytes, CUcontext context) {
  region* added = zeroed(sizeof *added);
  uint64_t device = context ? (uint64_t)context->device + 1 : 0;
  *added = (region){(uintptr_t)memory | device << DEVICE_SHIFT, bytes, memory, context};
  CHECK(bytes > 0 && *(region**)tsearch(added, &regions, order) == added);
  return added;
}

static void* remove_region(uint64_t address, CUcontext context) {
  const region* found = find_region(address, 1);
  if (!found || found->address != address || found->context != context) {
    STOP("%#llx is freed, but is not an allocation of that kind", (unsigned long long)address);
  }
  void* memory = found->memory;
  tdelete(found, &regions, order);
  free((void*)found);
  return memory;
}

const region* add_variable(size_t bytes, CUcontext context) {
  bytes = bytes ? bytes : 1;
  return add_region(memset(memalign(ALIGNMENT, bytes), 0, bytes), bytes, context);
}

void count_crossing(size_t bytes, bool is_down) {
  *(is_down ? &counts.bytes_down : &counts.bytes_up) += bytes;
}

void* stand_in_lend(void* memory, size_t bytes) {
  CONTROL();
  memcpy(&memory, &add_region(memory, bytes, current_context())->address, sizeof memory);
  return memory;
}

void stand_in_take_back(void* address) {
  CONTROL();
  remove_region((uintptr_t)address, current_context());
}

//------------------------------------------ allocating -------------------------------------------

// aligned_alloc would want padding, which hides overruns from the sanitizers.
static const region* allocate(size_t bytes, size_t alignment, CUcontext context) {
  void* memory = memalign(alignment, bytes);
  CHECK(memory != NULL);
  memset(memory, JUNK, bytes < MOST_JUNK_BYTES ? bytes : MOST_JUNK_BYTES);
  counts.allocations += is_watched;
  num_live += is_watched;
  return add_region(memory, bytes, context);
}

// Unlike NVIDIA's, this does not wait for the device, so work that still needs the memory stops.
static CUresult release(uint64_t address, CUcontext context) {
  CUresult result = check_safe_to_block();
  if (result) return result;
  free(remove_region(address, context));
  num_live -= is_watched;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
  CALL_OR_FAIL();
  if ((result = check_safe_to_block())) return result;
  *dptr = allocate(bytesize, ALIGNMENT, current_context())->address;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
  CALL();
  CUresult freed = release(dptr, current_context());
  return result ? result : freed;
}

CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned Flags) {
  CALL_OR_FAIL();
  CHECK(current_context() && Flags & CU_MEMHOSTALLOC_PORTABLE);
  CHECK(!is_watched || Flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  if ((result = check_safe_to_block())) return result;
  *pp = allocate(bytesize, ALIGNMENT, NULL)->memory;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* p) {
  CALL();
  CUresult freed = release((uintptr_t)p, NULL);
  return result ? result : freed;
}

CUresult cuMemHostRegister(void* p, size_t bytesize, unsigned Flags) {
  CALL_OR_FAIL();
  add_region(p, bytesize, NULL);
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void* p) {
  CALL();
  remove_region((uintptr_t)p, NULL);
  return result;
}

//---------------------------------------- virtual memory -----------------------------------------

// Later versions of XLA reserve addresses, and map physical memory there once. So here the
// addresses come with their memory, and the other calls have nothing to do.

CUresult cuMemAddressReserve(CUdeviceptr* ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  CALL_OR_FAIL();
  *ptr = allocate(size, PAGE_BYTES, current_context())->address;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  CALL_OR_FAIL();
  return release(ptr, current_context());
}

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* prop,
                                       CUmemAllocationGranularity_flags option) {
  *granularity = PAGE_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp* prop, unsigned long long flags) {
  *handle = 1;
  return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* addr) {
  *handle = 1;
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc* desc, size_t count) {
  return CUDA_SUCCESS;
}

//------------------------------------------- pointers --------------------------------------------

CUresult cuMemGetAddressRange(CUdeviceptr* pbase, size_t* psize, CUdeviceptr dptr) {
  CALL_OR_FAIL();
  const region* found = find_region(dptr, 1);
  if (found && pbase) *pbase = found->address;
  if (found && psize) *psize = found->bytes;
  return found ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

// Of memory that the driver does not know, every attribute is zero.
static void describe(const region* found, CUpointer_attribute attribute, void* data) {
  const region own = found ? *found : (region){0};
  unsigned kind = own.context ? CU_MEMORYTYPE_DEVICE : found ? CU_MEMORYTYPE_HOST : 0;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext*)data = own.context; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned*)data = kind; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *(int*)data = own.context ? own.context->device : 0;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned*)data = 0; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(CUdeviceptr*)data = own.address; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t*)data = own.bytes; break;
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: *(uint64_t*)data = 0; break;
    default: STOP("the pointer attribute %d is not supported", attribute);
  }
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  CALL_OR_FAIL();
  const region* found = find_region(ptr, 1);
  if (found) describe(found, attribute, data);
  return found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute* attributes,
                                void** data, CUdeviceptr ptr) {
  CALL_OR_FAIL();
  for (unsigned i = 0; i < numAttributes; i++)
    describe(find_region(ptr, 1), attributes[i], data[i]);
  return CUDA_SUCCESS;
}
