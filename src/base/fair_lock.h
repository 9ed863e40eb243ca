// A fair (first in, first out) lock with a timeout. Each pool has one.
//
// A plain mutex would let a jitted rollout, which locks in a tight loop, starve every other thread.
// Here a release hands the lock directly to the thread that has waited longest. Without contention,
// acquiring and releasing are one compare-and-swap each. The timeout lets a waiter from Python
// check for Ctrl-C; a waiter that times out loses its place in the queue.

#ifndef SHOAL_BASE_FAIR_LOCK_H_
#define SHOAL_BASE_FAIR_LOCK_H_

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct shoal_fair_lock {
  atomic_int state;              // free, taken or contested
  pthread_mutex_t mutex;         // guards `waiters`
  pthread_cond_t handed_over;    // broadcast when a waiter is granted the lock
  struct shoal_waiter* waiters;  // a linked list, oldest first
} shoal_fair_lock;

void shoal_fair_lock_init(shoal_fair_lock* lock);
void shoal_fair_lock_destroy(shoal_fair_lock* lock);

// Acquires the lock, or returns false after `timeout_ms`. Zero means no timeout.
bool shoal_fair_lock_acquire(shoal_fair_lock* lock, int timeout_ms);

// Releases the lock, to the thread that has waited longest if there is one.
void shoal_fair_lock_release(shoal_fair_lock* lock);

// Returns whether any thread holds the lock at this moment.
bool shoal_fair_lock_is_held(shoal_fair_lock* lock);

#endif  // SHOAL_BASE_FAIR_LOCK_H_
