#include "base/fair_lock.h"

#include <unistd.h>

#include "base/interrupts.h"
#include "base/system.h"

// The lock's `state`. CONTESTED means that it is held, and that there may be waiters.
enum { FREE, TAKEN, CONTESTED };

enum { PAUSE_MS = 250 };  // far longer than a poll that only waits for the GIL

// A node in the queue of waiters, on the waiting thread's stack.
typedef struct shoal_waiter {
  struct shoal_waiter* next;
  shoal_pause* pause;  // set while it is in a poll
  bool granted;        // the lock has been handed to this waiter
} shoal_waiter;

void shoal_fair_lock_init(shoal_fair_lock* lock) {
  atomic_init(&lock->state, FREE);
  pthread_mutex_init(&lock->mutex, NULL);
  pthread_cond_init(&lock->changed, NULL);
  lock->waiters = NULL;
  lock->pause = NULL;
}

void shoal_fair_lock_destroy(shoal_fair_lock* lock) {
  pthread_mutex_destroy(&lock->mutex);
  pthread_cond_destroy(&lock->changed);
}

//------------------------------------- with the mutex held ---------------------------------------

// Returns the link that points at `waiter`; for NULL, the link at the end of the queue.
static shoal_waiter** link_to(shoal_fair_lock* lock, const shoal_waiter* waiter) {
  shoal_waiter** link = &lock->waiters;
  while (*link && *link != waiter) link = &(*link)->next;
  return link;
}

// Takes the lock if it is free, and otherwise joins the queue. CONTESTED sends the holder down the
// slow path of release, which checks the queue.
static void enqueue(shoal_fair_lock* lock, shoal_waiter* self) {
  *self = (shoal_waiter){.granted = atomic_exchange(&lock->state, CONTESTED) == FREE};
  if (!self->granted) *link_to(lock, NULL) = self;
}

// Passes the lock straight to the first waiter. It is never FREE meanwhile, so no newcomer can
// barge in.
static void hand_over(shoal_fair_lock* lock) {
  shoal_waiter* first = lock->waiters;
  if (first) {
    lock->waiters = first->next;
    lock->pause = first->pause;
    first->granted = true;
    pthread_cond_broadcast(&lock->changed);
  } else {
    atomic_store(&lock->state, FREE);
  }
}

// Finishes the work of a holder that is still in its poll, and releases the lock for it.
static void overtake(shoal_fair_lock* lock) {
  shoal_pause pause = *lock->pause;
  lock->pause->is_overtaken = true;
  lock->pause = NULL;
  pthread_mutex_unlock(&lock->mutex);
  if (pause.finish) pause.finish(pause.context);
  pthread_mutex_lock(&lock->mutex);
  hand_over(lock);
}

// Polls, with the mutex released meanwhile. An overtaken thread goes to the back of the queue. So
// does one that comes back in a forked child, as the new lock there knows nothing of it.
static void poll_as(shoal_fair_lock* lock, shoal_waiter* self, shoal_pause* pause) {
  pause->deadline = shoal_deadline(PAUSE_MS);
  self->pause = pause;
  if (self->granted) {
    lock->pause = pause;
    pthread_cond_broadcast(&lock->changed);
  }

  pthread_mutex_unlock(&lock->mutex);
  pid_t process = getpid();
  bool is_interrupted = shoal_interrupts_poll();
  pthread_mutex_lock(&lock->mutex);

  pause->is_interrupted = is_interrupted;
  pause->is_in_child = getpid() != process;
  self->pause = NULL;
  if (lock->pause == pause) lock->pause = NULL;
  if (pause->is_overtaken || pause->is_in_child) enqueue(lock, self);
}

// Waits until `self` is granted the lock, or returns false at `deadline`.
static bool await_grant(shoal_fair_lock* lock, const shoal_waiter* self, int64_t deadline) {
  while (!self->granted) {
    bool may_overtake = lock->pause && lock->pause->deadline < deadline;
    int64_t until = may_overtake ? lock->pause->deadline : deadline;
    if (shoal_wait_until(&lock->changed, &lock->mutex, until)) continue;
    if (!may_overtake) return false;
    overtake(lock);
  }
  return true;
}

//-------------------------------------------- calls ----------------------------------------------

bool shoal_fair_lock_acquire(shoal_fair_lock* lock, int timeout_ms) {
  int expected = FREE;
  if (atomic_compare_exchange_strong(&lock->state, &expected, TAKEN)) return true;

  pthread_mutex_lock(&lock->mutex);
  shoal_waiter self;
  enqueue(lock, &self);
  int64_t deadline = shoal_deadline(timeout_ms);
  bool gives_up = false;
  while (!self.granted && !gives_up) {
    int64_t next_poll = shoal_interrupts_next_poll();
    if (deadline <= next_poll) {
      gives_up = !await_grant(lock, &self, deadline);
    } else if (!await_grant(lock, &self, next_poll)) {
      shoal_pause pause = {0};
      poll_as(lock, &self, &pause);
      gives_up = pause.is_interrupted;
    }
  }

  // the lock may have been granted during the very poll that was interrupted
  if (gives_up && self.granted) {
    hand_over(lock);
  } else if (gives_up) {
    *link_to(lock, &self) = self.next;
  }
  pthread_mutex_unlock(&lock->mutex);
  return !gives_up;
}

void shoal_fair_lock_pause(shoal_fair_lock* lock, shoal_pause* pause) {
  pthread_mutex_lock(&lock->mutex);
  shoal_waiter self = {.granted = true};
  poll_as(lock, &self, pause);
  await_grant(lock, &self, SHOAL_NEVER);
  pthread_mutex_unlock(&lock->mutex);
}

void shoal_fair_lock_release(shoal_fair_lock* lock) {
  int expected = TAKEN;
  if (atomic_compare_exchange_strong(&lock->state, &expected, FREE)) return;
  pthread_mutex_lock(&lock->mutex);
  hand_over(lock);
  pthread_mutex_unlock(&lock->mutex);
}

bool shoal_fair_lock_is_held(shoal_fair_lock* lock) {
  return atomic_load(&lock->state) != FREE;
}
