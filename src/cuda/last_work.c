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
  shoal_stream_event* own = work->events;
  while (own && own->stream != stream) own = own->next;
  if (!own) {
    own = malloc(sizeof *own);
    if (!own) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a GPU's event");
    *own = (shoal_stream_event){work->events, stream};
    shoal_status status = SHOAL_CUDA(error, cuEventCreate, &own->event, CUDA_UNTIMED_EVENT);
    if (status) {
      free(own);
      return status;
    }
    work->events = own;
  }
  *event = own->event;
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
    shoal_stream_event* own = work->events;
    work->events = own->next;
    shoal_cuda.cuEventSynchronize(own->event);
    shoal_cuda.cuEventDestroy_v2(own->event);
    free(own);
  }
}
