// A strict stand-in for NVIDIA's driver, built as libcuda.so.1. It has two H100s.
//
// Shoal's C tests link it, and JAX's real CUDA plugin runs whole programs on it: XLA's compiler,
// stages, streams, capture and graphs are all real, and kernels run as PTX in an interpreter. It
// says nothing of machine code, speed, or what NVIDIA's driver does beyond its manual.
//
// It is stricter than a card, so that a mistake which a card might hide shows every time:
//
//   - Work runs only when something waits for it. A host that reads too early, or reuses or frees
//     memory too soon, gets wrong data or is stopped.
//   - The host cannot dereference a device's address, and every address that work touches is
//   checked.
//   - Fresh memory holds junk.
//   - A call that NVIDIA forbids during a capture fails, and invalidates the capture.
//
// The calls of one library are "watched": counted, and failed on request. That is the main program,
// or else Shoal's extension module, which sets its calls apart from XLA's.
//
//   STAND_IN_DEVICES         2 shows JAX the second card too
//   STAND_IN_ARCH            the cards' compute capability, in place of 90
//   STAND_IN_DRIVER_VERSION  such as 12080, in place of cuda.h's; later code is refused
//   STAND_IN_PTX_DIR         where the PTX of each cubin is kept; see images.h
//
// This header has the controls. The rest of the interface is cuda.h.

#ifndef SHOAL_TESTS_STAND_IN_H_
#define SHOAL_TESTS_STAND_IN_H_

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)

struct CUstream_st;

//---------------------------------------- watched calls ------------------------------------------

// Watches the library that holds this address.
void stand_in_watch(const void* address);

typedef struct stand_in_counts {
  size_t calls;
  size_t waits;
  size_t copies;
  size_t pageable_copies;
  size_t launches;
  size_t bytes_down;       // device to host, by copy or by kernel
  size_t bytes_up;         // host to device
  size_t allocations;      // pinned or not, and modules loaded
  size_t sleeping_events;  // created with CU_EVENT_BLOCKING_SYNC
  size_t captured;         // of the launches and copies, those that went into a graph
} stand_in_counts;

// Returns the counts since the last call of this function, and resets them.
stand_in_counts stand_in_count(void);

// Returns how many allocations and events have not been freed.
size_t stand_in_live(void);

// Makes the nth watched call from now fail, or none for 0. Returns the name of the function that
// was last made to fail, or NULL, and forgets it.
const char* stand_in_fail_call(size_t nth);

//------------------------------ XLA's part, for the tests without it -----------------------------

// Entering makes a device's context current.
void stand_in_enter(int device);
void stand_in_leave(void);
struct CUstream_st* stand_in_stream(int index);  // one of three on the current device
void stand_in_finish(struct CUstream_st* stream);

// Lends the current device some of the host's memory, and returns its address there.
void* stand_in_lend(void* memory, size_t bytes);
void stand_in_take_back(void* address);

// Between these two, work on the stream goes into a graph. The second then launches the graph so
// many times, and returns its number of nodes, or -1 if the capture was invalidated.
void stand_in_begin_capture(struct CUstream_st* stream);
int stand_in_end_capture(struct CUstream_st* stream, int launches);

#pragma GCC visibility pop

#endif  // SHOAL_TESTS_STAND_IN_H_
