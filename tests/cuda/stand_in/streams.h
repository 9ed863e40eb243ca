// Streams: queues of work that run only as far as something waits for.
//
// The waiting thread does the work itself. A host function counts as something that waits, as its
// owner may wait for it without calling the driver, so one more thread serves those.

#ifndef SHOAL_TESTS_STAND_IN_STREAMS_H_
#define SHOAL_TESTS_STAND_IN_STREAMS_H_

#include "cuda/stand_in/work.h"

// A point in a stream: after so many of its entries.
typedef struct point {
  CUstream stream;
  size_t position;
} point;

// A stream is never freed, as events may point into it.
struct CUstream_st {
  CUstream next;
  CUcontext context;
  struct entry* first;
  struct entry* last;
  size_t enqueued, done;
  struct capture* capture;  // that it is part of now
};

// Every stream that there is, the newest first.
extern CUstream all_streams;

// Returns the stream that a handle means. NULL and its kin mean the current context's default one.
CUstream resolve_stream(CUstream handle);

// Adds work to a stream, or to the graph that it is capturing.
CUresult enqueue_work(CUstream stream, work* item);

// Makes a stream's later work follow a point.
void enqueue_wait(CUstream stream, point awaited);

point end_of(CUstream stream);

// Runs all that comes before a point. It lets go of the mutex while a host function runs.
void wait_for(point goal);

// The same, but it returns false in place of waiting for a host function.
bool try_to_reach(point goal);

#endif  // SHOAL_TESTS_STAND_IN_STREAMS_H_
