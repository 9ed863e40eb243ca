// The queue of envs in flight, between `send` and `recv`.
//
// It is a ring of env ids in the order sent. Workers claim a few waiting envs at a time and step
// them in the background, and a thread that waits for results helps. `recv` removes the oldest
// finished envs, passing over any that are still running.
//
// A remote backend has no use for the claims. Its envs enter the queue as running, and it marks
// them as they finish.
//
// One thread at a time may push, pop or close. Any number may wait.

#ifndef SHOAL_ENGINE_POOL_QUEUE_H_
#define SHOAL_ENGINE_POOL_QUEUE_H_

#include <pthread.h>

#include "base/arena.h"
#include "base/workers.h"
#include "engine/step/batch.h"

// Steps some envs. `thread_index` is from 1 to num_threads, and no two concurrent calls share one.
typedef void shoal_queue_fn(void* context, int thread_index, const int32_t* ids, size_t count);

typedef struct shoal_queue {
  shoal_background_job job;
  shoal_queue_fn* run;
  void* context;
  size_t usual_claim_size;  // by the env's declared cost
  size_t group_size;
  size_t num_threads;
  size_t ring_mask;

  pthread_mutex_t mutex;  // guards all that follows
  pthread_cond_t progress;
  size_t claim_size;  // the most envs that a thread takes at a time
  int32_t* ring;      // ids, at positions that wrap around
  uint8_t* is_done;   // by id
  size_t head;        // the oldest env in flight
  size_t next;        // no env before this is waiting to be claimed
  size_t tail;
  size_t num_waiting;
  size_t num_running;
  size_t num_done;
  size_t awaited;  // the fewest finished envs that would satisfy a sleeping receiver
  int* free_thread_indices;
  int num_free_threads;
} shoal_queue;

// Initialises the queue's mutex and condition variable, or in a forked child does so again.
void shoal_queue_init(shoal_queue* queue, shoal_queue_fn* run, void* context);
void shoal_queue_destroy(shoal_queue* queue);

// Allocates the queue's arrays from an arena whose block is zeroed.
void shoal_queue_place(shoal_queue* queue, const shoal_batch* batch, shoal_arena* arena);

// Lets a thread take at most `most` envs at a time, in whole groups, or for zero the usual number.
void shoal_queue_limit_claims(shoal_queue* queue, size_t most);

typedef enum shoal_progress {
  SHOAL_WAITING,    // for a worker thread
  SHOAL_ELSEWHERE,  // running in another process, until shoal_queue_finish
  SHOAL_DONE,
} shoal_progress;

// Adds the envs in `ids`, or for NULL the first `count`.
void shoal_queue_push(shoal_queue* queue, const int32_t* ids, size_t count,
                      shoal_progress progress);

void shoal_queue_finish(shoal_queue* queue, size_t id);

size_t shoal_queue_count_done(shoal_queue* queue);

// Returns the oldest finished env, of which there must be one.
size_t shoal_queue_peek(shoal_queue* queue);

// Moves the finished envs with ids from `first` to before `end` ahead of all others, and returns
// their number. No env may be waiting. `room` has space for every id.
size_t shoal_queue_promote(shoal_queue* queue, size_t first, size_t end, int32_t* room);

// Helps and waits until `count` envs have finished, or all have. Returns false at `deadline`.
bool shoal_queue_wait(shoal_queue* queue, size_t count, int64_t deadline);

// Removes the `count` oldest finished envs into `ids`, or returns false if there are fewer.
bool shoal_queue_pop(shoal_queue* queue, size_t count, int32_t* ids);

// Returns whether every env in flight has finished, so that no worker is using a workspace.
bool shoal_queue_is_idle(shoal_queue* queue);

// Drops the envs that are waiting, and returns once the queue's arrays are no longer in use.
void shoal_queue_close(shoal_queue* queue);

#endif  // SHOAL_ENGINE_POOL_QUEUE_H_
