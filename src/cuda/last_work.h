// A CUDA event per stream that marks an owner's last work there, so that the owner can wait for all
// of its own work before it frees memory.
//
// cuCtxSynchronize would be simpler, but it invalidates any CUDA graph that another thread is
// capturing.

#ifndef SHOAL_CUDA_LAST_WORK_H_
#define SHOAL_CUDA_LAST_WORK_H_

#include <pthread.h>

#include "cuda/driver.h"

typedef struct shoal_last_work {
  pthread_mutex_t mutex;  // guards the list
  struct shoal_stream_event* events;
} shoal_last_work;

void shoal_last_work_init(shoal_last_work* work);

// Records an event after the work now on the stream. If that fails, it synchronizes the stream.
shoal_status shoal_last_work_record(shoal_last_work* work, cu_stream stream, shoal_error* error);

// Waits for all the recorded work, and destroys the events. No other thread may be recording.
void shoal_last_work_finish(shoal_last_work* work);

#endif  // SHOAL_CUDA_LAST_WORK_H_
