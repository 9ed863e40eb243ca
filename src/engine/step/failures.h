// The envs that have failed since anyone last asked, for telling the user. Any thread may add one.

#ifndef SHOAL_ENGINE_STEP_FAILURES_H_
#define SHOAL_ENGINE_STEP_FAILURES_H_

#include <stdatomic.h>

#include "shoal/types.h"

enum { SHOAL_LISTED_FAILURES = 8 };

// Zero it before use.
typedef struct shoal_failures {
  atomic_bool is_locked;
  atomic_size_t count;
  size_t envs[SHOAL_LISTED_FAILURES];
  shoal_error first_cause;
} shoal_failures;

void shoal_failures_add(shoal_failures* failures, size_t env, const char* cause);

// Returns false if there are none. Otherwise it describes them, and forgets them.
bool shoal_failures_take(shoal_failures* failures, shoal_error* description);

#endif  // SHOAL_ENGINE_STEP_FAILURES_H_
