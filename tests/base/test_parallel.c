#include <stdatomic.h>

#include "base/parallel.h"
#include "base/workers.h"
#include "check.h"

enum { MAX_ITEMS = 5000, MAX_SEATS = 9 };

// Nothing here is atomic, so ThreadSanitizer sees any sharing.
typedef struct tally {
  int visits[MAX_ITEMS];
  size_t by_seat[MAX_SEATS];
} tally;

static void count_visits(void* context, int seat, size_t begin, size_t end) {
  tally* seen = context;
  for (size_t i = begin; i < end; i++) seen->visits[i]++;
  seen->by_seat[seat] += end - begin;
}

static void* cover_random_loops(void* next_seed) {
  shoal_random random =
      shoal_random_seeded((shoal_seed){atomic_fetch_add((atomic_uint*)next_seed, 1)});
  for (int round = 0; round < 1500; round++) {
    tally seen = {0};
    size_t count = draw_below(&random, round % 2 ? 20 : MAX_ITEMS);
    int seats = 1 + (int)draw_below(&random, MAX_SEATS);
    shoal_parallel_for(count, (double)(1 << draw_below(&random, 20)), seats, count_visits, &seen);
    for (size_t i = 0; i < MAX_ITEMS; i++) CHECK(seen.visits[i] == (i < count));
    for (int seat = seats; seat < MAX_SEATS; seat++) CHECK(seen.by_seat[seat] == 0);
    if (round % 100 == 0) sleep_ms(1);  // lets the workers fall asleep
  }
  return NULL;
}

static void test_cheap_work_stays_on_the_caller(void) {
  tally seen = {0};
  shoal_parallel_for(1000, 1, MAX_SEATS, count_visits, &seen);
  CHECK(seen.by_seat[0] == 1000);
}

// Returns only once every seat is taken at the same time. Workers linger, so the caller must sleep.
static void meet(void* arrivals, int seat, size_t begin, size_t end) {
  atomic_fetch_add((atomic_size_t*)arrivals, end - begin);
  while (atomic_load((atomic_size_t*)arrivals) < MAX_SEATS) sleep_ms(1);
  if (seat) sleep_ms(5);
}

static void test_costly_work_wakes_every_seat(void) {
  sleep_ms(10);
  atomic_size_t arrivals = 0;
  shoal_parallel_for(MAX_SEATS, 1e6, MAX_SEATS, meet, &arrivals);
  CHECK(arrivals == MAX_SEATS);
}

typedef struct endless_chore {
  shoal_background_job chore;
  atomic_int pieces;
  atomic_bool stop;
} endless_chore;

static bool do_piece(shoal_background_job* chore) {
  endless_chore* self = (endless_chore*)chore;
  if (atomic_load(&self->stop)) return false;
  sleep_ms(1);
  atomic_fetch_add(&self->pieces, 1);
  return true;
}

static void test_a_busy_chore_starves_neither_loops_nor_other_chores(void) {
  endless_chore chores[2] = {{{do_piece}}, {{do_piece}}};
  for (int i = 0; i < 2; i++) {
    shoal_background_job_post(&chores[i].chore, shoal_workers_start(1));
    while (atomic_load(&chores[i].pieces) < 50) sleep_ms(1);
  }
  tally seen = {0};
  shoal_parallel_for(100, 1e6, MAX_SEATS, count_visits, &seen);
  for (size_t i = 0; i < 100; i++) CHECK(seen.visits[i] == 1);

  for (int i = 0; i < 2; i++) {
    atomic_store(&chores[i].stop, true);
    shoal_background_job_withdraw(&chores[i].chore);
    CHECK(chores[i].chore.working == 0 && chores[i].chore.wanted == 0);
  }
}

int main(void) {
  atomic_uint next_seed = 0;
  test_cheap_work_stays_on_the_caller();
  run_together(1, cover_random_loops, &next_seed);
  run_together(4, cover_random_loops, &next_seed);
  test_costly_work_wakes_every_seat();
  test_a_busy_chore_starves_neither_loops_nor_other_chores();
  return 0;
}
