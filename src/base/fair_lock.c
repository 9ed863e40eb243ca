#include "base/fair_lock.h"

#include "base/system.h"

// The lock's `state`. CONTESTED means that it is held, and that there may be waiters.
enum { FREE, TAKEN, CONTESTED };

// A node in the queue of waiters, on the waiting thread's stack.
typedef struct shoal_waiter {
  struct shoal_waiter* next;
  bool granted;  // the lock has been handed to this waiter
} shoal_waiter;

void shoal_fair_lock_init(shoal_fair_lock* lock) {
  atomic_init(&lock->state, FREE);
  pthread_mutex_init(&lock->mutex, NULL);
  pthread_cond_init(&lock->handed_over, NULL);
  lock->waiters = NULL;
}

void shoal_fair_lock_destroy(shoal_fair_lock* lock) {
  pthread_mutex_destroy(&lock->mutex);
  pthread_cond_destroy(&lock->handed_over);
}

// Returns the link that points at `waiter`; for NULL, the link at the end of the queue.
static shoal_waiter** link_to(shoal_fair_lock* lock, const shoal_waiter* waiter) {
  shoal_waiter** link = &lock->waiters;
  while (*link && *link != waiter) link = &(*link)->next;
  return link;
}

bool shoal_fair_lock_acquire(shoal_fair_lock* lock, int timeout_ms) {
  int expected = FREE;
  if (atomic_compare_exchange_strong(&lock->state, &expected, TAKEN)) return true;

  // CONTESTED sends the holder down the slow path of release, which checks the queue
  pthread_mutex_lock(&lock->mutex);
  shoal_waiter self = {.granted = atomic_exchange(&lock->state, CONTESTED) == FREE};
  if (!self.granted) {
    *link_to(lock, NULL) = &self;
    int64_t deadline = shoal_deadline(timeout_ms);
    while (!self.granted && shoal_wait_until(&lock->handed_over, &lock->mutex, deadline)) continue;
    if (!self.granted) *link_to(lock, &self) = self.next;
  }
  pthread_mutex_unlock(&lock->mutex);
  return self.granted;
}

void shoal_fair_lock_release(shoal_fair_lock* lock) {
  int expected = TAKEN;
  if (atomic_compare_exchange_strong(&lock->state, &expected, FREE)) return;

  // the lock passes straight to the first waiter and is never FREE, so no newcomer can barge in
  pthread_mutex_lock(&lock->mutex);
  shoal_waiter* first = lock->waiters;
  if (first) {
    lock->waiters = first->next;
    first->granted = true;
    pthread_cond_broadcast(&lock->handed_over);
  } else {
    atomic_store(&lock->state, FREE);
  }
  pthread_mutex_unlock(&lock->mutex);
}

bool shoal_fair_lock_is_held(shoal_fair_lock* lock) {
  return atomic_load(&lock->state) != FREE;
}
