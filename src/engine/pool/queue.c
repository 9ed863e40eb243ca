#include "engine/pool/queue.h"

#include "base/isa.h"
#include "base/system.h"

enum {
  CLAIM_NANOS = 8000,  // work claimed at a time, to hide the cost of the lock
  MAX_CLAIM = 2048,
};

static int32_t* slot(const shoal_queue* queue, size_t position) {
  return &queue->ring[position & queue->ring_mask];
}

static bool is_idle(const shoal_queue* queue) {
  return queue->num_waiting == 0 && queue->num_running == 0;
}

// Returns how many envs the next claim may take. For an env with groups that is whole groups: many
// while the queue is long, so that they stay full, and then fewer, so that threads end together.
static size_t size_next_claim(const shoal_queue* queue) {
  if (!queue->group_size) return queue->claim_size;
  size_t share = queue->num_waiting / (2 * queue->num_threads);
  size_t groups = (share < queue->claim_size ? share : queue->claim_size) / queue->group_size;
  return (groups ? groups : 1) * queue->group_size;
}

// Returns how many more threads could be put to work.
static int count_wanted_workers(const shoal_queue* queue) {
  size_t claim_size = size_next_claim(queue);
  size_t claims = (queue->num_waiting + claim_size - 1) / claim_size;
  return claims < (size_t)queue->num_free_threads ? (int)claims : queue->num_free_threads;
}

// Wakes the threads in shoal_queue_wait, if enough envs have finished for one of them or all have.
static void wake_receivers(shoal_queue* queue) {
  if (queue->num_done < queue->awaited && !is_idle(queue)) return;
  queue->awaited = SIZE_MAX;
  pthread_cond_broadcast(&queue->progress);
}

// Claims and steps a few envs, if any are waiting and a workspace is free. The mutex is held on
// entry and on return, but not while stepping.
static bool step_some(shoal_queue* queue) {
  if (!count_wanted_workers(queue)) return false;
  int thread_index = queue->free_thread_indices[--queue->num_free_threads];
  int32_t ids[MAX_CLAIM];
  size_t count = 0;
  for (size_t most = size_next_claim(queue); count < most && count < queue->num_waiting;
       queue->next++) {
    int32_t id = *slot(queue, queue->next);
    if (!queue->is_done[id]) ids[count++] = id;
  }
  queue->num_waiting -= count;
  queue->num_running += count;

  pthread_mutex_unlock(&queue->mutex);
  uint64_t float_mode = shoal_float_mode_enter();
  queue->run(queue->context, thread_index, ids, count);
  shoal_float_mode_leave(float_mode);
  pthread_mutex_lock(&queue->mutex);

  for (size_t i = 0; i < count; i++) queue->is_done[ids[i]] = 1;
  queue->num_running -= count;
  queue->num_done += count;
  queue->free_thread_indices[queue->num_free_threads++] = thread_index;
  wake_receivers(queue);
  return true;
}

static bool work(shoal_background_job* job) {
  shoal_queue* queue = (shoal_queue*)job;
  pthread_mutex_lock(&queue->mutex);
  bool worked = step_some(queue);
  pthread_mutex_unlock(&queue->mutex);
  return worked;
}

void shoal_queue_init(shoal_queue* queue, shoal_queue_fn* run, void* context) {
  queue->job = (shoal_background_job){.work = work};
  queue->run = run;
  queue->context = context;
  queue->awaited = SIZE_MAX;
  pthread_mutex_init(&queue->mutex, NULL);
  pthread_cond_init(&queue->progress, NULL);
}

void shoal_queue_destroy(shoal_queue* queue) {
  shoal_background_job_withdraw(&queue->job);
  pthread_mutex_destroy(&queue->mutex);
  pthread_cond_destroy(&queue->progress);
}

void shoal_queue_place(shoal_queue* queue, const shoal_batch* batch, shoal_arena* arena) {
  queue->group_size = batch->descriptor.group_size;
  queue->num_threads = (size_t)batch->spec.num_threads;
  double claim_nanos = queue->group_size ? (double)SHOAL_GROUPING_NANOS : CLAIM_NANOS;
  double claim_size = claim_nanos / batch->spec.step_nanos + 1;
  queue->usual_claim_size = claim_size < MAX_CLAIM ? (size_t)claim_size : MAX_CLAIM;
  queue->claim_size = queue->usual_claim_size;

  size_t capacity = 1;
  while (capacity < batch->spec.num_envs) capacity *= 2;
  queue->ring_mask = capacity - 1;
  queue->ring = shoal_arena_take(arena, capacity, sizeof *queue->ring);
  queue->is_done = shoal_arena_take(arena, batch->spec.num_envs, sizeof *queue->is_done);

  int num_threads = batch->spec.num_threads;
  queue->free_thread_indices =
      shoal_arena_take(arena, (size_t)num_threads, sizeof *queue->free_thread_indices);
  queue->num_free_threads = num_threads;
  for (int i = 0; queue->free_thread_indices && i < num_threads; i++)
    queue->free_thread_indices[i] = num_threads - i;
}

void shoal_queue_limit_claims(shoal_queue* queue, size_t most) {
  pthread_mutex_lock(&queue->mutex);
  queue->claim_size = most && most < queue->usual_claim_size ? most : queue->usual_claim_size;
  pthread_mutex_unlock(&queue->mutex);
}

// Releases the mutex, and wakes workers for any envs that are still waiting.
static void unlock_and_post(shoal_queue* queue) {
  int wanted = count_wanted_workers(queue);
  pthread_mutex_unlock(&queue->mutex);
  if (wanted) shoal_background_job_post(&queue->job, wanted);
}

void shoal_queue_push(shoal_queue* queue, const int32_t* ids, size_t count,
                      shoal_progress progress) {
  bool finished = progress == SHOAL_DONE;
  pthread_mutex_lock(&queue->mutex);
  for (size_t i = 0; i < count; i++) {
    int32_t id = ids ? ids[i] : (int32_t)i;
    *slot(queue, queue->tail + i) = id;
    queue->is_done[id] = finished;
  }
  queue->tail += count;
  size_t* unfinished = progress == SHOAL_WAITING ? &queue->num_waiting : &queue->num_running;
  *(finished ? &queue->num_done : unfinished) += count;
  if (finished) wake_receivers(queue);
  unlock_and_post(queue);
}

void shoal_queue_finish(shoal_queue* queue, size_t id) {
  pthread_mutex_lock(&queue->mutex);
  queue->is_done[id] = 1;
  queue->num_running--;
  queue->num_done++;
  pthread_mutex_unlock(&queue->mutex);
}

size_t shoal_queue_count_done(shoal_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  size_t count = queue->num_done;
  pthread_mutex_unlock(&queue->mutex);
  return count;
}

size_t shoal_queue_peek(shoal_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  size_t position = queue->head;
  while (!queue->is_done[*slot(queue, position)]) position++;
  size_t id = (size_t)*slot(queue, position);
  pthread_mutex_unlock(&queue->mutex);
  return id;
}

size_t shoal_queue_promote(shoal_queue* queue, size_t first, size_t end, int32_t* room) {
  pthread_mutex_lock(&queue->mutex);
  size_t count = 0;
  for (size_t from = queue->tail, to = from; from > queue->head;) {
    int32_t id = *slot(queue, --from);
    bool is_promoted = queue->is_done[id] && (size_t)id >= first && (size_t)id < end;
    *(is_promoted ? &room[count++] : slot(queue, --to)) = id;
  }
  for (size_t i = 0; i < count; i++) *slot(queue, queue->head + i) = room[count - 1 - i];
  pthread_mutex_unlock(&queue->mutex);
  return count;
}

bool shoal_queue_wait(shoal_queue* queue, size_t count, int64_t deadline) {
  pthread_mutex_lock(&queue->mutex);
  bool in_time = true;
  while (in_time && queue->num_done < count && !is_idle(queue)) {
    if (step_some(queue)) {
      in_time = shoal_now() < deadline;
    } else {
      if (count < queue->awaited) queue->awaited = count;
      in_time = shoal_wait_until(&queue->progress, &queue->mutex, deadline);
    }
  }

  // while this thread helped, workers may have found no free workspace and left; wake them again
  unlock_and_post(queue);
  return in_time;
}

bool shoal_queue_pop(shoal_queue* queue, size_t count, int32_t* ids) {
  pthread_mutex_lock(&queue->mutex);
  bool enough = queue->num_done >= count;
  if (enough) {
    size_t end = queue->head;
    size_t taken = 0;
    size_t taken_past_next = 0;
    for (; taken < count; end++) {
      int32_t id = *slot(queue, end);
      if (!queue->is_done[id]) continue;
      ids[taken++] = id;
      taken_past_next += end >= queue->next;
    }

    // close the gaps by moving the unfinished ones that were passed over towards the tail
    size_t new_head = queue->head + count;
    for (size_t from = end, to = end; to > new_head;) {
      int32_t id = *slot(queue, --from);
      if (!queue->is_done[id]) *slot(queue, --to) = id;
    }
    queue->head = new_head;
    queue->next += taken_past_next;
    queue->num_done -= count;
  }
  pthread_mutex_unlock(&queue->mutex);
  return enough;
}

bool shoal_queue_is_idle(shoal_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  bool idle = is_idle(queue);
  pthread_mutex_unlock(&queue->mutex);
  return idle;
}

void shoal_queue_close(shoal_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  queue->num_waiting = 0;
  wake_receivers(queue);
  while (!is_idle(queue)) pthread_cond_wait(&queue->progress, &queue->mutex);
  pthread_mutex_unlock(&queue->mutex);
}
