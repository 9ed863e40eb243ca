// The last work that something has enqueued on each stream, so that it can be waited for.
//
// Waiting for the whole context would be simpler, but that invalidates any CUDA graph that another
// thread is capturing.

#ifndef SHOAL_CUDA_LAST_WORK_H_
#define SHOAL_CUDA_LAST_WORK_H_

#include <pthread.h>

#include "cuda/driver.h"

typedef struct shoal_last_work {
  pthread_mutex_t mutex;  // guards the list
  struct shoal_stream_event* events;
} shoal_last_work;

void shoal_last_work_init(shoal_last_work* work);

// Records all that is now on a stream. If that fails, it waits for the stream instead.
shoal_status shoal_last_work_record(shoal_last_work* work, cu_stream stream, shoal_error* error);

// Waits for all that has been recorded, and frees the events. Nothing may be recording.
void shoal_last_work_finish(shoal_last_work* work);

#endif  // SHOAL_CUDA_LAST_WORK_H_
