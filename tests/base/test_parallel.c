// Parallel loops and background jobs on the shared workers.

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/workers.h"
#include "check.h"

enum { MAX_ITEMS = 5000, MAX_THREADS = 9 };

// What a loop's body saw. Nothing here is atomic, so ThreadSanitizer reports any data race.
typedef struct tally {
  int visits[MAX_ITEMS];
  size_t by_thread[MAX_THREADS];
} tally;

static void count_visits(void* context, int thread_index, size_t begin, size_t end) {
  tally* seen = context;
  for (size_t i = begin; i < end; i++) seen->visits[i]++;
  seen->by_thread[thread_index] += end - begin;
}

static void* cover_random_loops(void* next_seed) {
  shoal_random random =
      shoal_random_seeded((shoal_seed){atomic_fetch_add((atomic_uint*)next_seed, 1)});
  for (int round = 0; round < 1500; round++) {
    tally seen = {0};
    size_t count = draw_below(&random, round % 2 ? 20 : MAX_ITEMS);
    int num_threads = 1 + (int)draw_below(&random, MAX_THREADS);
    shoal_parallel_for(count, 0, (double)(1 << draw_below(&random, 20)), num_threads, count_visits,
                       &seen);
    for (size_t i = 0; i < MAX_ITEMS; i++) CHECK(seen.visits[i] == (i < count));
    for (int thread_index = num_threads; thread_index < MAX_THREADS; thread_index++)
      CHECK(seen.by_thread[thread_index] == 0);
    if (round % 100 == 0) sleep_ms(1);  // lets the workers fall asleep
  }
  return NULL;
}

static void test_cheap_work_stays_on_the_caller(void) {
  tally seen = {0};
  shoal_parallel_for(1000, 0, 1, MAX_THREADS, count_visits, &seen);
  CHECK(seen.by_thread[0] == 1000);
}

// A barrier, which returns only once all the threads are in it at the same time. The workers then
// linger, so that the caller stops spinning and blocks.
static void barrier(void* arrivals, int thread_index, size_t begin, size_t end) {
  atomic_fetch_add((atomic_size_t*)arrivals, end - begin);
  while (atomic_load((atomic_size_t*)arrivals) < MAX_THREADS) sleep_ms(1);
  if (thread_index) sleep_ms(5);
}

static void test_costly_work_wakes_every_thread(void) {
  sleep_ms(10);
  atomic_size_t arrivals = 0;
  shoal_parallel_for(MAX_THREADS, 0, 1e6, MAX_THREADS, barrier, &arrivals);
  CHECK(arrivals == MAX_THREADS);
}

typedef struct endless_job {
  shoal_background_job job;
  atomic_int units_done;
  atomic_bool stop;
} endless_job;

static bool do_unit(shoal_background_job* job) {
  endless_job* self = (endless_job*)job;
  if (atomic_load(&self->stop)) return false;
  sleep_ms(1);
  atomic_fetch_add(&self->units_done, 1);
  return true;
}

static void test_a_busy_job_starves_neither_loops_nor_other_jobs(void) {
  endless_job jobs[2] = {{{do_unit}}, {{do_unit}}};
  for (int i = 0; i < 2; i++) {
    shoal_background_job_post(&jobs[i].job, shoal_workers_start(1));
    while (atomic_load(&jobs[i].units_done) < 50) sleep_ms(1);
  }
  tally seen = {0};
  shoal_parallel_for(100, 0, 1e6, MAX_THREADS, count_visits, &seen);
  for (size_t i = 0; i < 100; i++) CHECK(seen.visits[i] == 1);

  for (int i = 0; i < 2; i++) {
    atomic_store(&jobs[i].stop, true);
    shoal_background_job_withdraw(&jobs[i].job);
    CHECK(jobs[i].job.working == 0 && jobs[i].job.wanted == 0);
  }
}

int main(void) {
  atomic_uint next_seed = 0;
  test_cheap_work_stays_on_the_caller();
  run_together(1, cover_random_loops, &next_seed);
  run_together(4, cover_random_loops, &next_seed);
  test_costly_work_wakes_every_thread();
  test_a_busy_job_starves_neither_loops_nor_other_jobs();
  return 0;
}
