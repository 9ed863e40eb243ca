#include "base/fair_lock.h"

#include "base/system.h"

enum { FREE, TAKEN, CONTESTED };

typedef struct shoal_waiter {
  struct shoal_waiter* next;
  bool served;
} shoal_waiter;

void shoal_fair_lock_init(shoal_fair_lock* turn) {
  atomic_init(&turn->state, FREE);
  pthread_mutex_init(&turn->mutex, NULL);
  pthread_cond_init(&turn->moved, NULL);
  turn->line = NULL;
}

void shoal_fair_lock_destroy(shoal_fair_lock* turn) {
  pthread_mutex_destroy(&turn->mutex);
  pthread_cond_destroy(&turn->moved);
}

// Returns the link that points at `waiter`; for NULL, the end of the line.
static shoal_waiter** link_to(shoal_fair_lock* turn, const shoal_waiter* waiter) {
  shoal_waiter** link = &turn->line;
  while (*link && *link != waiter) link = &(*link)->next;
  return link;
}

bool shoal_fair_lock_acquire(shoal_fair_lock* turn, int patience_ms) {
  int expected = FREE;
  if (atomic_compare_exchange_strong(&turn->state, &expected, TAKEN)) return true;

  // CONTESTED makes the holder look at the line when it is done
  pthread_mutex_lock(&turn->mutex);
  shoal_waiter self = {.served = atomic_exchange(&turn->state, CONTESTED) == FREE};
  if (!self.served) {
    *link_to(turn, NULL) = &self;
    int64_t deadline = shoal_deadline(patience_ms);
    while (!self.served && shoal_wait_until(&turn->moved, &turn->mutex, deadline)) continue;
    if (!self.served) *link_to(turn, &self) = self.next;
  }
  pthread_mutex_unlock(&turn->mutex);
  return self.served;
}

void shoal_fair_lock_release(shoal_fair_lock* turn) {
  int expected = TAKEN;
  if (atomic_compare_exchange_strong(&turn->state, &expected, FREE)) return;

  pthread_mutex_lock(&turn->mutex);
  shoal_waiter* first = turn->line;
  if (first) {
    turn->line = first->next;
    first->served = true;
    pthread_cond_broadcast(&turn->moved);
  } else {
    atomic_store(&turn->state, FREE);
  }
  pthread_mutex_unlock(&turn->mutex);
}

bool shoal_fair_lock_is_held(shoal_fair_lock* turn) {
  return atomic_load(&turn->state) != FREE;
}
