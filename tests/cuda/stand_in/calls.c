#include "cuda/stand_in/calls.h"

#include <link.h>

pthread_mutex_t driver_mutex = PTHREAD_MUTEX_INITIALIZER;
_Thread_local bool is_watched;
stand_in_counts counts;
size_t num_live;

static uintptr_t watched_start, watched_end;
static size_t calls_to_failure;
static const char* failed_call;

CUresult begin_call(const char* name, const void* caller) {
  pthread_mutex_lock(&driver_mutex);
  is_watched = (uintptr_t)caller >= watched_start && (uintptr_t)caller < watched_end;
  counts.calls += is_watched;
  if (!is_watched || !calls_to_failure || --calls_to_failure) return CUDA_SUCCESS;
  failed_call = name;
  return CUDA_ERROR_UNKNOWN;
}

void end_call(const CUresult* result) {
  (void)result;
  pthread_mutex_unlock(&driver_mutex);
}

// Watches a library, if it holds the address. The first is the main program, which NULL names.
static int watch_if_holding(struct dl_phdr_info* library, size_t size, void* address) {
  (void)size;
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  for (const ElfW(Phdr)* part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
       part++) {
    if (part->p_type != PT_LOAD) continue;
    if (!end) start = library->dlpi_addr + part->p_vaddr;
    end = library->dlpi_addr + part->p_vaddr + part->p_memsz;
  }
  if (address && ((uintptr_t)address < start || (uintptr_t)address >= end)) return 0;
  watched_start = start;
  watched_end = end;
  return 1;
}

void stand_in_watch(const void* address) {
  CONTROL();
  CHECK(dl_iterate_phdr(watch_if_holding, (void*)address));
}

__attribute__((constructor)) static void watch_main_program(void) {
  stand_in_watch(NULL);
}

stand_in_counts stand_in_count(void) {
  CONTROL();
  stand_in_counts since = counts;
  counts = (stand_in_counts){0};
  return since;
}

size_t stand_in_live(void) {
  CONTROL();
  return num_live;
}

const char* stand_in_fail_call(size_t nth) {
  CONTROL();
  const char* last = failed_call;
  failed_call = NULL;
  calls_to_failure = nth;
  return last;
}

//-------------------------------------------- errors ---------------------------------------------

// CUDA_ERROR_INVALID_IMAGE is left out, so that the tests meet a code with no name.
CUresult cuGetErrorName(CUresult error, const char** pStr) {
#define NAME(code) \
  case code: *pStr = #code; return CUDA_SUCCESS
  switch (error) {
    NAME(CUDA_ERROR_INVALID_VALUE);
    NAME(CUDA_ERROR_NO_BINARY_FOR_GPU);
    NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    NAME(CUDA_ERROR_NOT_FOUND);
    NAME(CUDA_ERROR_NOT_READY);
    NAME(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    NAME(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    NAME(CUDA_ERROR_CAPTURED_EVENT);
    NAME(CUDA_ERROR_UNKNOWN);
    default: *pStr = NULL; return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  CUresult result = cuGetErrorName(error, pStr);
  if (!result)
    *pStr = error == CUDA_ERROR_UNKNOWN ? "injected by a test" : "refused by the stand-in";
  return result;
}
