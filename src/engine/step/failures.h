// A log of the envs that have called shoal_env_fail, kept until Python warns the user. Any thread
// may add to it.

#ifndef SHOAL_ENGINE_STEP_FAILURES_H_
#define SHOAL_ENGINE_STEP_FAILURES_H_

#include <stdatomic.h>

#include "shoal/types.h"

enum { SHOAL_LISTED_FAILURES = 8 };

// The number of failures, the first few envs, and the first cause. Zero it before use.
typedef struct shoal_failures {
  atomic_bool is_locked;
  atomic_size_t count;
  size_t envs[SHOAL_LISTED_FAILURES];
  shoal_error first_cause;
} shoal_failures;

void shoal_failures_add(shoal_failures* failures, size_t env, const char* cause);

// Clears one log, and adds its failures to another, whose ids are greater by `first_env`.
void shoal_failures_move(shoal_failures* from, size_t first_env, shoal_failures* to);

// Describes the logged failures and clears the log, or returns false if it is empty.
bool shoal_failures_take(shoal_failures* failures, shoal_error* description);

#endif  // SHOAL_ENGINE_STEP_FAILURES_H_
