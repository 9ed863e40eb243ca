#include "cuda/last_work.h"

#include <stdlib.h>

typedef struct shoal_stream_event {
  struct shoal_stream_event* next;
  cu_stream stream;
  cu_event event;
} shoal_stream_event;

void shoal_last_work_init(shoal_last_work* work) {
  work->events = NULL;
  pthread_mutex_init(&work->mutex, NULL);
}

static shoal_status find_or_add(shoal_last_work* work, cu_stream stream, cu_event* event,
                                shoal_error* error) {
  shoal_stream_event* entry = work->events;
  while (entry && entry->stream != stream) entry = entry->next;
  if (!entry) {
    entry = malloc(sizeof *entry);
    if (!entry) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a GPU's event");
    *entry = (shoal_stream_event){work->events, stream};
    shoal_status status =
        SHOAL_CUDA(error, cuEventCreate, &entry->event, CUDA_EVENT_DISABLE_TIMING);
    if (status) {
      free(entry);
      return status;
    }
    work->events = entry;
  }
  *event = entry->event;
  return SHOAL_OK;
}

shoal_status shoal_last_work_record(shoal_last_work* work, cu_stream stream, shoal_error* error) {
  cu_event event = NULL;
  pthread_mutex_lock(&work->mutex);
  shoal_status status = find_or_add(work, stream, &event, error);
  if (!status) status = SHOAL_CUDA(error, cuEventRecord, event, stream);
  pthread_mutex_unlock(&work->mutex);
  if (status) shoal_cuda.cuStreamSynchronize(stream);
  return status;
}

void shoal_last_work_finish(shoal_last_work* work) {
  while (work->events) {
    shoal_stream_event* entry = work->events;
    work->events = entry->next;
    shoal_cuda.cuEventSynchronize(entry->event);
    shoal_cuda.cuEventDestroy_v2(entry->event);
    free(entry);
  }
}
