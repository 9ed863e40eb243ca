// A lock that serves its waiters in order, and that they can give up on.
//
// A plain mutex would let a jitted rollout, which locks in a tight loop, starve every other thread.

#ifndef SHOAL_BASE_FAIR_LOCK_H_
#define SHOAL_BASE_FAIR_LOCK_H_

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct shoal_fair_lock {
  atomic_int state;
  pthread_mutex_t mutex;  // guards the line
  pthread_cond_t moved;
  struct shoal_waiter* line;
} shoal_fair_lock;

void shoal_fair_lock_init(shoal_fair_lock* turn);
void shoal_fair_lock_destroy(shoal_fair_lock* turn);

// Takes the turn, or returns false after `patience_ms`. Zero waits for as long as it takes.
bool shoal_fair_lock_acquire(shoal_fair_lock* turn, int patience_ms);

// Passes the turn to whoever has waited longest.
void shoal_fair_lock_release(shoal_fair_lock* turn);

bool shoal_fair_lock_is_held(shoal_fair_lock* turn);

#endif  // SHOAL_BASE_FAIR_LOCK_H_
