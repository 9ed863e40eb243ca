#include "cuda/stand_in.h"

#include <dlfcn.h>
#include <fenv.h>
#include <malloc.h>

#include "check.h"

enum { NUM_DEVICES = 2, MOST_SHARED_BYTES = 100000, UNASKED_SHARED_BYTES = 49152 };
enum { BAD_IMAGE = 200, NOT_FOUND = 500, INJECTED = 999 };

// A device's address is the host's with this bit set, which no processor will follow.
#define DEVICE_BIT ((uint64_t)1 << 54)

typedef struct work {
  struct work* next;
  struct CUfunc_st* kernel;  // a launch,
  unsigned blocks[3], threads[3];
  void* parameters[128];
  cu_address to;  // or a copy; with no `from`, a fill
  const void* from;
  size_t bytes;
  uint8_t value;
  bool owns_from;
  cu_stream awaited;  // or a wait for another stream to get this far
  size_t position;
} work;

struct CUstream_st {
  cu_context context;
  work* queue;
  size_t enqueued, done;
  bool is_capturing;
  work* graph;
};

struct CUctx_st {
  int device;
  struct CUstream_st streams[2];
};

struct CUevent_st {
  cu_context context;
  cu_stream stream;
  size_t position;
};

struct CUmod_st {
  cu_context context;
  void* library;
  struct CUfunc_st* functions;
};

struct CUfunc_st {
  struct CUfunc_st* next;
  cu_context context;
  stand_in_kernel* play;
  const size_t* sizes;
  size_t shared_bytes;
};

typedef struct region {
  struct region* next;
  uint64_t address;
  uint8_t* memory;
  size_t bytes;
  cu_context context;  // NULL if it is pinned
} region;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;  // every call holds it throughout
static struct CUctx_st contexts[NUM_DEVICES] = {{0}, {1}};
static region* regions;
static stand_in_counts counts;
static size_t live, calls_to_failure;
static const char* failed_call;
static void* (*loader)(const char* image);
static cu_context running;

static _Thread_local cu_context stack[8];
static _Thread_local int depth;
static _Thread_local bool is_capturing;
static _Thread_local unsigned capture_mode;

//-------------------------------------------- calls ----------------------------------------------

static cu_context current(void) {
  CHECK(depth > 0);
  return stack[depth - 1];
}

static cu_result begin_call(const char* name) {
  pthread_mutex_lock(&mutex);
  counts.calls++;
  if (!calls_to_failure || --calls_to_failure) return 0;
  failed_call = name;
  return INJECTED;
}

static void end_call(const cu_result* result) {
  (void)result;
  pthread_mutex_unlock(&mutex);
}

// Locks until the function returns. A call that frees or restores does so even if it "fails".
#define CALL() __attribute__((cleanup(end_call))) cu_result result = begin_call(__func__)
#define CALL_OR_FAIL() \
  CALL();              \
  if (result) return result
#define CONTROL()                                               \
  __attribute__((cleanup(end_call), unused)) cu_result result = \
      (cu_result)pthread_mutex_lock(&mutex)

static void check_outside_capture(void) {
  CHECK(!is_capturing);
}

//-------------------------------------------- memory ---------------------------------------------

// XLA may lend the same memory to both devices at once, so an address alone names no region.
static region* find_region(uint64_t address, size_t bytes, cu_context context) {
  for (region* found = regions; found; found = found->next) {
    bool holds = address >= found->address && address + bytes <= found->address + found->bytes;
    if (holds && (!found->context || found->context == context)) return found;
  }
  return NULL;
}

static void* reach(uint64_t address, size_t bytes, int is_write) {
  region* found = find_region(address, bytes, running);
  CHECK(found != NULL);
  if (!found->context) *(is_write ? &counts.bytes_down : &counts.bytes_up) += bytes;
  return found->memory + (address - found->address);
}

static uint64_t add_region(void* memory, size_t bytes, cu_context context) {
  region* added = malloc(sizeof *added);
  CHECK(added != NULL);
  *added =
      (region){regions, (uintptr_t)memory | (context ? DEVICE_BIT : 0), memory, bytes, context};
  regions = added;
  return added->address;
}

static void* remove_region(uint64_t address, cu_context context) {
  region** link = &regions;
  while (*link && ((*link)->address != address || (*link)->context != context))
    link = &(*link)->next;
  region* found = *link;
  CHECK(found != NULL);
  void* memory = found->memory;
  *link = found->next;
  free(found);
  return memory;
}

static void* allocate(size_t bytes) {
  check_outside_capture();
  CHECK(bytes > 0);
  void* memory = memalign(256, bytes);  // aligned_alloc wants padding, which hides overruns
  CHECK(memory != NULL);
  counts.allocations++;
  live++;
  return memset(memory, 0xa5, bytes);
}

static void release(uint64_t address, cu_context context) {
  check_outside_capture();
  free(remove_region(address, context));
  live--;
}

cu_result cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  CALL_OR_FAIL();
  CHECK(current() && flags == (CUDA_PORTABLE_MEMORY | CUDA_MAPPED_MEMORY));
  add_region(*memory = allocate(bytes), bytes, NULL);
  return 0;
}

cu_result cuMemFreeHost(void* memory) {
  CALL();
  release((uintptr_t)memory, NULL);
  return result;
}

cu_result cuMemAlloc_v2(cu_address* memory, size_t bytes) {
  CALL_OR_FAIL();
  *memory = add_region(allocate(bytes), bytes, current());
  return 0;
}

cu_result cuMemFree_v2(cu_address memory) {
  CALL();
  release(memory, current());
  return result;
}

//--------------------------------------------- work ----------------------------------------------

static void free_work(work* item) {
  for (size_t i = 0; item->parameters[i]; i++) free(item->parameters[i]);
  if (item->owns_from) free((void*)item->from);
  free(item);
}

static void enqueue(cu_stream stream, work item) {
  CHECK(stream && stream->context == current());
  work** link = stream->is_capturing ? &stream->graph : &stream->queue;
  while (*link) link = &(*link)->next;
  *link = malloc(sizeof item);
  CHECK(*link != NULL);
  **link = item;
  stream->enqueued += !stream->is_capturing;
}

static void spread(size_t index, const unsigned sizes[3], unsigned place[3]) {
  for (int axis = 0; axis < 3; index /= sizes[axis++])
    place[axis] = (unsigned)(index % sizes[axis]);
}

// The threads run backwards, as nothing may count on their order.
static void perform(const work* item, cu_context context) {
  fenv_t callers;  // XLA's threads flush denormals, and a GPU does not
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  running = context;
  if (item->kernel) {
    stand_in_thread thread = {.reach = reach};
    memcpy(thread.ntid, item->threads, sizeof thread.ntid);
    memcpy(thread.nctaid, item->blocks, sizeof thread.nctaid);
    size_t threads = (size_t)item->threads[0] * item->threads[1] * item->threads[2];
    for (size_t i = threads * item->blocks[0] * item->blocks[1] * item->blocks[2]; i-- > 0;) {
      spread(i % threads, item->threads, thread.tid);
      spread(i / threads, item->blocks, thread.ctaid);
      item->kernel->play(item->parameters, &thread);
    }
  } else if (item->from) {
    const void* from =
        item->owns_from ? item->from : reach((uintptr_t)item->from, item->bytes, false);
    memcpy(reach(item->to, item->bytes, true), from, item->bytes);
  } else if (item->to) {
    memset(reach(item->to, item->bytes, true), item->value, item->bytes);
  }
  fesetenv(&callers);
}

// NOLINTNEXTLINE(misc-no-recursion): one stream may wait for another
static void run_until(cu_stream stream, size_t position) {
  while (stream && stream->done < position) {
    work* item = stream->queue;
    run_until(item->awaited, item->position);
    perform(item, stream->context);
    stream->queue = item->next;
    stream->done++;
    free_work(item);
  }
}

static void wait_for(cu_stream stream, size_t position) {
  check_outside_capture();
  counts.waits++;
  run_until(stream, position);
}

// As the driver does, this takes pageable memory's content at once.
cu_result cuMemcpyHtoDAsync_v2(cu_address to, const void* from, size_t bytes, cu_stream stream) {
  CALL_OR_FAIL();
  CHECK(to & DEVICE_BIT && !((uintptr_t)from & DEVICE_BIT));
  work copy = {
      .to = to, .from = from, .bytes = bytes, .owns_from = !find_region((uintptr_t)from, 1, NULL)};
  if (copy.owns_from) copy.from = memcpy(malloc(bytes), from, bytes);
  counts.copies++;
  counts.pageable_copies += copy.owns_from;
  enqueue(stream, copy);
  return 0;
}

cu_result cuMemsetD8Async(cu_address to, unsigned char value, size_t bytes, cu_stream stream) {
  CALL_OR_FAIL();
  enqueue(stream, (work){.to = to, .bytes = bytes, .value = value});
  return 0;
}

cu_result cuLaunchKernel(cu_function function, unsigned blocks_x, unsigned blocks_y,
                         unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                         unsigned threads_z, unsigned shared_bytes, cu_stream stream,
                         void** parameters, void** extra) {
  CALL_OR_FAIL();
  unsigned threads = threads_x * threads_y * threads_z;
  CHECK(function->context == current() && !extra && shared_bytes <= function->shared_bytes);
  CHECK(blocks_x && blocks_y && blocks_z && threads && threads <= 1024);
  work launch = {NULL, function, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}};
  for (size_t i = 0; function->sizes[i]; i++) {
    launch.parameters[i] = memcpy(malloc(function->sizes[i]), parameters[i], function->sizes[i]);
  }
  counts.launches++;
  enqueue(stream, launch);
  return 0;
}

cu_result cuStreamSynchronize(cu_stream stream) {
  CALL_OR_FAIL();
  CHECK(stream->context == current());
  wait_for(stream, stream->enqueued);
  return 0;
}

cu_result cuCtxSynchronize(void) {
  CALL();
  for (int i = 0; i < 2; i++) wait_for(&current()->streams[i], current()->streams[i].enqueued);
  return result;
}

//-------------------------------------------- events ---------------------------------------------

cu_result cuEventCreate(cu_event* event, unsigned flags) {
  CALL_OR_FAIL();
  *event = malloc(sizeof **event);
  **event = (struct CUevent_st){current()};
  counts.sleeping_events += flags & CUDA_SLEEPING_EVENT;
  live++;
  return 0;
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
  CALL_OR_FAIL();
  check_outside_capture();
  CHECK(event->context == stream->context);
  *event = (struct CUevent_st){event->context, stream, stream->enqueued};
  return 0;
}

cu_result cuEventSynchronize(cu_event event) {
  CALL_OR_FAIL();
  wait_for(event->stream, event->position);
  return 0;
}

cu_result cuStreamWaitEvent(cu_stream stream, cu_event event, unsigned flags) {
  CALL_OR_FAIL();
  check_outside_capture();
  CHECK(!flags);
  enqueue(stream, (work){.awaited = event->stream, .position = event->position});
  return 0;
}

cu_result cuEventDestroy_v2(cu_event event) {
  CALL();
  free(event);
  live--;
  return result;
}

//-------------------------------------------- modules --------------------------------------------

cu_result cuModuleLoadData(cu_module* module, const void* image) {
  CALL_OR_FAIL();
  CHECK((!is_capturing || capture_mode == CUDA_RELAXED_CAPTURE) && (uintptr_t)image % 8 == 0);
  void* library = loader(image);
  if (!library) return BAD_IMAGE;
  *module = malloc(sizeof **module);
  **module = (struct CUmod_st){current(), library};
  counts.allocations++;
  return 0;
}

cu_result cuModuleGetFunction(cu_function* function, cu_module module, const char* name) {
  CALL_OR_FAIL();
  char sizes[600];
  (void)snprintf(sizes, sizeof sizes, "%s_sizes", name);
  void* play = dlsym(module->library, name);
  if (!play) return NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){module->functions, module->context, (stand_in_kernel*)play,
                                  dlsym(module->library, sizes), UNASKED_SHARED_BYTES};
  module->functions = *function;
  return 0;
}

cu_result cuModuleUnload(cu_module module) {
  CALL();
  for (cu_function next = NULL; module->functions; module->functions = next) {
    next = module->functions->next;
    free(module->functions);
  }
  free(module);
  return result;
}

cu_result cuFuncSetAttribute(cu_function function, unsigned attribute, int value) {
  CALL_OR_FAIL();
  CHECK(attribute == CUDA_DYNAMIC_SHARED_BYTES && value <= MOST_SHARED_BYTES);
  function->shared_bytes = (size_t)value;
  return 0;
}

//------------------------------------------- contexts --------------------------------------------

cu_result cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

cu_result cuGetErrorName(cu_result result, const char** name) {
  *name = result == INJECTED ? "CUDA_ERROR_UNKNOWN" : NULL;
  return !*name;
}

cu_result cuGetErrorString(cu_result result, const char** text) {
  *text = result == INJECTED ? "injected by a test" : NULL;
  return !*text;
}

cu_result cuDeviceGetAttribute(int* value, unsigned attribute, int device) {
  CALL_OR_FAIL();
  CHECK(device >= 0 && device < NUM_DEVICES);
  *value = attribute == CUDA_MOST_SHARED_BYTES  ? MOST_SHARED_BYTES
           : attribute == CUDA_MAJOR_CAPABILITY ? 9
                                                : 0;
  return 0;
}

cu_result cuDevicePrimaryCtxRetain(cu_context* context, int device) {
  CALL_OR_FAIL();
  *context = &contexts[device];
  return 0;
}

cu_result cuCtxGetCurrent(cu_context* context) {
  CALL_OR_FAIL();
  *context = depth ? current() : NULL;
  return 0;
}

cu_result cuCtxGetDevice(int* device) {
  CALL_OR_FAIL();
  *device = current()->device;
  return 0;
}

cu_result cuCtxPushCurrent_v2(cu_context context) {
  CALL_OR_FAIL();
  stand_in_enter(context->device);
  return 0;
}

cu_result cuCtxPopCurrent_v2(cu_context* context) {
  CALL();
  *context = current();
  stand_in_leave();
  return result;
}

cu_result cuThreadExchangeStreamCaptureMode(unsigned* mode) {
  CALL();
  if (result && *mode == CUDA_RELAXED_CAPTURE) return result;
  unsigned old = capture_mode;
  capture_mode = *mode;
  *mode = old;
  return result;
}

//------------------------------------------- controls --------------------------------------------

stand_in_counts stand_in_count(void) {
  CONTROL();
  stand_in_counts since = counts;
  counts = (stand_in_counts){0};
  return since;
}

size_t stand_in_live(void) {
  CONTROL();
  return live;
}

const char* stand_in_fail_call(size_t nth) {
  CONTROL();
  const char* last = failed_call;
  failed_call = NULL;
  calls_to_failure = nth;
  return last;
}

void stand_in_enter(int device) {
  CHECK(depth < 8 && device >= 0 && device < NUM_DEVICES);
  stack[depth++] = &contexts[device];
}

void stand_in_leave(void) {
  CHECK(depth-- > 0 && capture_mode == 0);
}

__attribute__((constructor)) static void make_streams(void) {
  for (int i = 0; i < 2 * NUM_DEVICES; i++)
    contexts[i / 2].streams[i % 2].context = &contexts[i / 2];
}

cu_stream stand_in_stream(int index) {
  return &current()->streams[index];
}

void stand_in_finish(cu_stream stream) {
  CONTROL();
  run_until(stream, stream->enqueued);
}

void* stand_in_lend(void* memory, size_t bytes) {
  CONTROL();
  uint64_t address = add_region(memory, bytes, current());
  memcpy(&memory, &address, sizeof memory);
  return memory;
}

void stand_in_take_back(void* address) {
  CONTROL();
  remove_region((uintptr_t)address, current());
}

void stand_in_begin_capture(cu_stream stream) {
  CONTROL();
  for (work* next = NULL; stream->graph; stream->graph = next) {
    next = stream->graph->next;
    free_work(stream->graph);
  }
  is_capturing = stream->is_capturing = true;
}

void stand_in_end_capture(cu_stream stream) {
  CONTROL();
  is_capturing = stream->is_capturing = false;
}

void stand_in_replay(cu_stream stream) {
  CONTROL();
  run_until(stream, stream->enqueued);
  for (const work* item = stream->graph; item; item = item->next) perform(item, stream->context);
}

void stand_in_set_loader(void* (*load)(const char* image)) {
  loader = load;
}
