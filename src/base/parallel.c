#include "base/parallel.h"

#include <stdalign.h>
#include <stdint.h>

#include "base/system.h"
#include "base/workers.h"

enum {
  CHUNK_NANOS = 1000,    // the least work to claim at a time, to hide the cost of claiming
  SHARE_NANOS = 2500,    // the least work that is worth handing to a spinning worker
  WAKE_NANOS = 50000,    // the least work that is worth waking a sleeping worker for
  SHORT_NANOS = 100000,  // loops with less work than this have their thread count tuned
};

// One call of shoal_parallel_for.
typedef struct loop {
  shoal_range_fn* body;
  void* context;
  size_t count;
  size_t chunk_items;
  bool claims_half;  // of a share's chunks at a time, and not just one
  int num_threads;
  struct share* shares;  // one per thread
} loop;

// One thread's range of chunks, as a work-stealing deque. The owner claims from the front, which
// keeps the same rows in the same core's cache from call to call; other threads steal from the
// back.
typedef struct share {
  alignas(SHOAL_CACHE_LINE) shoal_task task;  // first, so that run_share can cast it back
  _Atomic(uint64_t) chunks;  // unclaimed: the first in the low half, the end in the high half
  const loop* loop;
  int thread_index;
  int worker;  // the worker that accepted the task, or -1
} share;

// Claims chunks of `source` and runs them on the thread of `self`. Returns false if none is left.
static bool run_chunks(const share* self, share* source) {
  const loop* shared = self->loop;
  uint64_t chunks = atomic_load_explicit(&source->chunks, memory_order_relaxed);
  uint64_t first = 0;
  uint64_t claimed = 0;
  uint64_t rest = 0;
  do {
    uint64_t front = (uint32_t)chunks;
    uint64_t back = chunks >> 32;
    if (front == back) return false;
    claimed = shared->claims_half ? (back - front + 1) / 2 : 1;
    first = source == self ? front : back - claimed;
    rest = source == self ? chunks + claimed : chunks - (claimed << 32);
  } while (!atomic_compare_exchange_weak(&source->chunks, &chunks, rest));

  size_t begin = first * shared->chunk_items;
  size_t end = begin + claimed * shared->chunk_items;
  shared->body(shared->context, self->thread_index, begin,
               end < shared->count ? end : shared->count);
  return true;
}

// Runs a thread's own share, and then steals from each of the others in order.
static void run_share(shoal_task* task) {
  const share* self = (const share*)task;
  const loop* shared = self->loop;
  for (int i = 0; i < shared->num_threads; i++) {
    share* source = &shared->shares[(self->thread_index + i) % shared->num_threads];
    while (run_chunks(self, source)) continue;
  }
}

static void run_in_parallel(loop shared, bool must_wake) {
  share shares[SHOAL_MAX_WORKERS];
  shared.shares = shares;

  // split the chunks evenly among the threads
  uint64_t num_chunks = (shared.count + shared.chunk_items - 1) / shared.chunk_items;
  for (int i = 0; i < shared.num_threads; i++) {
    uint64_t front = num_chunks * (uint64_t)i / (uint64_t)shared.num_threads;
    uint64_t back = num_chunks * (uint64_t)(i + 1) / (uint64_t)shared.num_threads;
    shares[i] = (share){{run_share}, back << 32 | front, &shared, i, -1};
  }

  // offer every share but the caller's to a worker; a share that none accepts will be stolen
  int available = shoal_workers_start(shared.num_threads - 1);
  bool alone = true;
  for (int i = 1, worker = 0; i < shared.num_threads && worker < available; worker++) {
    shoal_offer_result result = shoal_worker_offer(worker, &shares[i].task, must_wake);
    if (result == SHOAL_ACCEPTED) {
      shares[i].worker = worker;
      alone = false;
    }
    if (result != SHOAL_BUSY) i++;
  }
  if (alone) {
    shared.body(shared.context, 0, 0, shared.count);
    return;
  }

  run_share(&shares[0].task);
  for (int i = 1; i < shared.num_threads; i++) {
    if (shares[i].worker >= 0) shoal_worker_recall(shares[i].worker, &shares[i].task);
  }
}

int shoal_parallel_threads(size_t count, double item_nanos, int max_threads) {
  double worthwhile = (double)count * item_nanos * (1.0 / SHARE_NANOS);
  int num_threads = worthwhile < max_threads ? (int)worthwhile : max_threads;
  if ((size_t)num_threads > count) num_threads = (int)count;
  return num_threads > 1 ? num_threads : 1;
}

void shoal_parallel_for(size_t count, size_t group_size, double item_nanos, int max_threads,
                        shoal_range_fn* body, void* context) {
  if (group_size && count < group_size * (size_t)max_threads) {
    max_threads = (int)((count + group_size - 1) / group_size);
  }
  int num_threads = shoal_parallel_threads(count, item_nanos, max_threads);
  if (num_threads == 1) {
    body(context, 0, 0, count);
    return;
  }

  // a chunk is a power of two of items, which fills vector lanes and, from 64 on, avoids false
  // sharing even in an array of bytes
  size_t chunk_items = group_size ? group_size : 1;
  while ((double)chunk_items * item_nanos < CHUNK_NANOS) chunk_items *= 2;
  bool must_wake = (double)count * item_nanos / num_threads >= WAKE_NANOS;
  run_in_parallel((loop){body, context, count, chunk_items, group_size > 0, num_threads, NULL},
                  must_wake);
}

int shoal_tuned_threads(const shoal_tuner* tuner, size_t count, double item_nanos,
                        int max_threads) {
  return (double)count * item_nanos < SHORT_NANOS ? tuner->threads : max_threads;
}

void shoal_tune(shoal_tuner* tuner, size_t count, double item_nanos, int max_threads) {
  int useful_threads = shoal_parallel_threads(count, item_nanos, max_threads);
  if ((double)count * item_nanos < SHORT_NANOS && useful_threads > 1) {
    shoal_tuner_tick(tuner, count, useful_threads, shoal_now);
  }
}
