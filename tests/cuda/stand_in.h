// A strict stand-in for NVIDIA's driver, built as libcuda.so.1. It has two devices.
//
// Work runs only when something waits for it, so a host that reads too early, or reuses memory too
// soon, gets wrong data. The host cannot follow a device's address. Any misuse aborts.

#ifndef SHOAL_TESTS_STAND_IN_H_
#define SHOAL_TESTS_STAND_IN_H_

#include "cuda/driver.h"

#pragma GCC visibility push(default)

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a name and a list of parameters
#define STAND_IN_DECLARE(name, parameters) cu_result name parameters;
SHOAL_CUDA_FUNCTIONS(STAND_IN_DECLARE)

typedef struct stand_in_counts {
  size_t calls;
  size_t waits;
  size_t copies;
  size_t pageable_copies;
  size_t launches;
  size_t bytes_down;  // across the bus, by copy or by kernel
  size_t bytes_up;
  size_t allocations;  // pinned or not, and modules loaded
  size_t sleeping_events;
} stand_in_counts;

// Returns the counts since the last time.
stand_in_counts stand_in_count(void);

// Returns how many allocations and events have not been freed.
size_t stand_in_live(void);

// Makes the nth call from now fail, or none for 0. Returns the name of the last one that did, once.
const char* stand_in_fail_call(size_t nth);

// What XLA does around a call. Entering makes a device's context current.
void stand_in_enter(int device);
void stand_in_leave(void);
cu_stream stand_in_stream(int index);  // one of the current device's two
void stand_in_finish(cu_stream stream);

// Lends the current device some of the host's memory, and returns its address there.
void* stand_in_lend(void* memory, size_t bytes);
void stand_in_take_back(void* address);

// Between these two, work on the stream goes into a graph, which replaces the stream's last one.
void stand_in_begin_capture(cu_stream stream);
void stand_in_end_capture(cu_stream stream);
void stand_in_replay(cu_stream stream);

// A kernel is a function that plays one thread, beside a list "<name>_sizes" of its parameters'
// sizes, which ends in 0. It reaches memory through `reach`.
typedef struct stand_in_thread {
  unsigned tid[3], ntid[3], ctaid[3], nctaid[3];
  void* (*reach)(uint64_t address, size_t bytes, int is_write);
} stand_in_thread;
typedef void stand_in_kernel(void* const* parameters, const stand_in_thread* thread);

// Sets what turns an image into a library of such kernels, from dlopen, or NULL if it cannot.
void stand_in_set_loader(void* (*load)(const char* image));

// A loader for tests without Python. Any image then has the kernels of model_kernels.c.
void* stand_in_load_models(const char* image);

#pragma GCC visibility pop

#endif  // SHOAL_TESTS_STAND_IN_H_
