// A lock that serves its waiters in order, and that they can give up on.
//
// A plain mutex would let a jitted rollout, which locks in a tight loop, starve every other thread.

#ifndef SHOAL_BASE_TURN_H_
#define SHOAL_BASE_TURN_H_

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct shoal_turn {
  atomic_int state;
  pthread_mutex_t mutex;  // guards the line
  pthread_cond_t moved;
  struct shoal_waiter* line;
} shoal_turn;

void shoal_turn_init(shoal_turn* turn);
void shoal_turn_destroy(shoal_turn* turn);

// Takes the turn, or returns false after `patience_ms`. Zero waits for as long as it takes.
bool shoal_turn_take(shoal_turn* turn, int patience_ms);

// Passes the turn to whoever has waited longest.
void shoal_turn_give(shoal_turn* turn);

bool shoal_turn_is_taken(shoal_turn* turn);

#endif  // SHOAL_BASE_TURN_H_
