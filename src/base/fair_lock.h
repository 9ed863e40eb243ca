// A fair (first in, first out) lock whose users can poll for Ctrl-C. Each pool has one.
//
// A plain mutex would let a jitted rollout, which locks in a tight loop, starve every other thread.
// Here a release hands the lock directly to the thread that has waited longest. Without contention,
// acquiring and releasing are one compare-and-swap each.
//
// A thread that polls (interrupts.h) keeps its place in the queue, or the lock itself. But a signal
// handler may use the pool, or join a thread that does, and would then wait for itself. So when a
// holder has been in a poll for a quarter of a second, a waiter overtakes it: it finishes the
// holder's work, and releases the lock in its stead.

#ifndef SHOAL_BASE_FAIR_LOCK_H_
#define SHOAL_BASE_FAIR_LOCK_H_

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// One poll by a holder or a waiter. Set the first two members or leave them NULL; zero the rest.
typedef struct shoal_pause {
  void (*finish)(void* context);  // the holder's remaining work, for whoever overtakes it
  void* context;
  int64_t deadline;     // when it may be overtaken
  bool is_overtaken;    // `finish` has run, and other threads may have held the lock since
  bool is_interrupted;  // the poll's result
  bool is_in_child;     // a handler forked, and this is the child, which must re-init the lock
} shoal_pause;

typedef struct shoal_fair_lock {
  atomic_int state;              // free, taken or contested
  pthread_mutex_t mutex;         // guards `waiters` and `pause`
  pthread_cond_t changed;        // broadcast when the lock is handed over, or its holder pauses
  struct shoal_waiter* waiters;  // a linked list, oldest first
  shoal_pause* pause;            // set while the holder is in a poll
} shoal_fair_lock;

void shoal_fair_lock_init(shoal_fair_lock* lock);
void shoal_fair_lock_destroy(shoal_fair_lock* lock);

// Acquires the lock, or returns false on an interrupt or after `timeout_ms`. Zero means no timeout.
bool shoal_fair_lock_acquire(shoal_fair_lock* lock, int timeout_ms);

// Polls for an interrupt, and fills in `pause`. The caller holds the lock before and afterwards.
void shoal_fair_lock_pause(shoal_fair_lock* lock, shoal_pause* pause);

// Releases the lock, to the thread that has waited longest if there is one.
void shoal_fair_lock_release(shoal_fair_lock* lock);

// Returns whether any thread holds the lock at this moment.
bool shoal_fair_lock_is_held(shoal_fair_lock* lock);

#endif  // SHOAL_BASE_FAIR_LOCK_H_
