// The fair lock: mutual exclusion, timeouts, first in, first out order, and overtaking.

#include "base/fair_lock.h"
#include "base/interrupts.h"
#include "check.h"

static shoal_fair_lock lock;
static int counter;

static void* count_up(void* unused) {
  for (int i = 0; i < 5000; i++) {
    while (!shoal_fair_lock_acquire(&lock, i % 2)) continue;
    counter++;
    shoal_fair_lock_release(&lock);
  }
  return unused;
}

static void* time_out(void* unused) {
  CHECK(!shoal_fair_lock_acquire(&lock, 5));
  return unused;
}

static void* take_once(void* unused) {
  CHECK(shoal_fair_lock_acquire(&lock, 0));
  counter = -1;
  shoal_fair_lock_release(&lock);
  return unused;
}

static bool someone_waits(void) {
  pthread_mutex_lock(&lock.mutex);
  bool waits = lock.waiters != NULL;
  pthread_mutex_unlock(&lock.mutex);
  return waits;
}

static void* double_counter(void* unused) {
  CHECK(shoal_fair_lock_acquire(&lock, 0));
  counter *= 2;
  shoal_fair_lock_release(&lock);
  return unused;
}

// Stands for a signal handler that joins threads which use the lock.
static bool join_users(void) {
  run_together(3, double_counter, NULL);
  return false;
}

static void add_one(void* number) {
  ++*(int*)number;
}

// Of several waiters, exactly one finishes a paused holder's work, before any does its own.
static void test_overtaking(void) {
  counter = 0;
  shoal_interrupts_watch(join_users);
  CHECK(shoal_fair_lock_acquire(&lock, 0));
  shoal_pause pause = {add_one, &counter};
  shoal_fair_lock_pause(&lock, &pause);
  CHECK(pause.is_overtaken && !pause.is_interrupted && shoal_fair_lock_is_held(&lock));
  CHECK(counter == 8);
  shoal_fair_lock_release(&lock);
  shoal_interrupts_watch(NULL);
}

int main(void) {
  shoal_fair_lock_init(&lock);
  run_together(4, count_up, NULL);
  CHECK(counter == 20000);

  // waiters that time out leave the queue
  CHECK(shoal_fair_lock_acquire(&lock, 0));
  run_together(3, time_out, NULL);
  CHECK(!someone_waits());

  // a holder that releases and at once acquires again queues behind the waiter
  pthread_t waiter = start_thread(take_once, NULL);
  while (!someone_waits()) sleep_ms(1);
  shoal_fair_lock_release(&lock);
  CHECK(shoal_fair_lock_acquire(&lock, 0));
  CHECK(counter == -1);
  shoal_fair_lock_release(&lock);

  pthread_join(waiter, NULL);

  test_overtaking();
  CHECK(!shoal_fair_lock_is_held(&lock));
  shoal_fair_lock_destroy(&lock);
  return 0;
}
