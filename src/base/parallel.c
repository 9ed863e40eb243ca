#include "base/parallel.h"

#include <stdalign.h>
#include <stdint.h>

#include "base/system.h"
#include "base/workers.h"

enum {
  CHUNK_NANOS = 1000,  // work claimed at a time, to hide the cost of claiming
  SHARE_NANOS = 2500,  // the least that is worth handing to a spinning worker
  WAKE_NANOS = 50000,  // the least that is worth waking a sleeping one for
  SHORT_NANOS = 100000,
};

typedef struct loop {
  shoal_range_fn* handle;
  void* context;
  size_t count;
  size_t chunk_items;
  int seats;
  struct share* shares;
} loop;

// One seat's run of chunks. Its owner claims from the front, which keeps the same rows in the same
// core's cache from call to call; others steal from the back.
typedef struct share {
  alignas(SHOAL_CACHE_LINE) shoal_task task;
  _Atomic(uint64_t) chunks;  // front in the low half, back in the high half
  const loop* loop;
  int seat;
  int worker;  // who accepted it, or -1
} share;

// Claims and runs one chunk of `source`; returns false when it is empty.
static bool run_chunk(const share* self, share* source) {
  uint64_t chunks = atomic_load_explicit(&source->chunks, memory_order_relaxed);
  uint64_t claimed = 0;
  uint64_t rest = 0;
  do {
    uint64_t front = (uint32_t)chunks;
    uint64_t back = chunks >> 32;
    if (front == back) return false;
    claimed = source == self ? front : back - 1;
    rest = source == self ? chunks + 1 : chunks - ((uint64_t)1 << 32);
  } while (!atomic_compare_exchange_weak(&source->chunks, &chunks, rest));

  const loop* whole = self->loop;
  size_t begin = claimed * whole->chunk_items;
  size_t end = begin + whole->chunk_items;
  whole->handle(whole->context, self->seat, begin, end < whole->count ? end : whole->count);
  return true;
}

static void run_share(shoal_task* task) {
  const share* self = (const share*)task;
  const loop* whole = self->loop;
  for (int i = 0; i < whole->seats; i++) {
    share* source = &whole->shares[(self->seat + i) % whole->seats];
    while (run_chunk(self, source)) continue;
  }
}

static void run_shared(loop whole, bool must_wake) {
  share shares[SHOAL_MAX_WORKERS];
  whole.shares = shares;

  // deal the chunks out evenly
  uint64_t num_chunks = (whole.count + whole.chunk_items - 1) / whole.chunk_items;
  for (int seat = 0; seat < whole.seats; seat++) {
    uint64_t front = num_chunks * (uint64_t)seat / (uint64_t)whole.seats;
    uint64_t back = num_chunks * (uint64_t)(seat + 1) / (uint64_t)whole.seats;
    shares[seat] = (share){{run_share}, back << 32 | front, &whole, seat, -1};
  }

  // offer every share but the first; those that nobody takes get stolen
  int available = shoal_workers_start(whole.seats - 1);
  bool alone = true;
  for (int seat = 1, worker = 0; seat < whole.seats && worker < available; worker++) {
    shoal_answer answer = shoal_worker_offer(worker, &shares[seat].task, must_wake);
    if (answer == SHOAL_ACCEPTED) {
      shares[seat].worker = worker;
      alone = false;
    }
    if (answer != SHOAL_BUSY) seat++;
  }
  if (alone) {
    whole.handle(whole.context, 0, 0, whole.count);
    return;
  }

  run_share(&shares[0].task);
  for (int seat = 1; seat < whole.seats; seat++) {
    if (shares[seat].worker >= 0) shoal_worker_recall(shares[seat].worker, &shares[seat].task);
  }
}

int shoal_parallel_threads(size_t count, double item_nanos, int max_threads) {
  double worthwhile = (double)count * item_nanos * (1.0 / SHARE_NANOS);
  int seats = worthwhile < max_threads ? (int)worthwhile : max_threads;
  if ((size_t)seats > count) seats = (int)count;
  return seats > 1 ? seats : 1;
}

void shoal_parallel_for(size_t count, double item_nanos, int max_threads, shoal_range_fn* handle,
                        void* context) {
  int seats = shoal_parallel_threads(count, item_nanos, max_threads);
  if (seats == 1) {
    handle(context, 0, 0, count);
    return;
  }

  // a power of two fills vector lanes and, from 64 on, shares no cache line even in an array of
  // bytes
  size_t chunk_items = 1;
  while ((double)chunk_items * item_nanos < CHUNK_NANOS) chunk_items *= 2;
  bool must_wake = (double)count * item_nanos / seats >= WAKE_NANOS;
  run_shared((loop){handle, context, count, chunk_items, seats, NULL}, must_wake);
}

int shoal_tuned_threads(const shoal_tuner* tuner, size_t count, double item_nanos,
                        int max_threads) {
  return (double)count * item_nanos < SHORT_NANOS ? tuner->threads : max_threads;
}

void shoal_tune(shoal_tuner* tuner, size_t count, double item_nanos, int max_threads) {
  int most = shoal_parallel_threads(count, item_nanos, max_threads);
  if ((double)count * item_nanos < SHORT_NANOS && most > 1) {
    shoal_tuner_tick(tuner, count, most, shoal_now);
  }
}
