#include "engine/step/failures.h"

#include <sched.h>
#include <string.h>

static void lock(shoal_failures* failures) {
  while (atomic_exchange(&failures->is_locked, true)) sched_yield();
}

void shoal_failures_add(shoal_failures* failures, size_t env, const char* cause) {
  lock(failures);
  size_t index = atomic_fetch_add(&failures->count, 1);
  if (index < SHOAL_LISTED_FAILURES) failures->envs[index] = env;
  if (index == 0) shoal_fail(&failures->first_cause, SHOAL_OK, "%s", cause);
  atomic_store(&failures->is_locked, false);
}

void shoal_failures_move(shoal_failures* from, size_t first_env, shoal_failures* to) {
  lock(from);
  size_t count = atomic_exchange(&from->count, 0);
  for (size_t i = 0; i < count; i++) {
    size_t env = i < SHOAL_LISTED_FAILURES ? first_env + from->envs[i] : 0;
    shoal_failures_add(to, env, from->first_cause.message);
  }
  atomic_store(&from->is_locked, false);
}

bool shoal_failures_take(shoal_failures* failures, shoal_error* description) {
  if (!atomic_load(&failures->count)) return false;
  lock(failures);
  size_t count = atomic_exchange(&failures->count, 0);
  char others[128] = "";
  for (size_t i = 1; i < count && i < SHOAL_LISTED_FAILURES; i++) {
    size_t used = strlen(others);
    (void)snprintf(others + used, sizeof others - used, "%s%zu", i == 1 ? "; so did " : ", ",
                   failures->envs[i]);
  }
  if (count > SHOAL_LISTED_FAILURES) {
    size_t used = strlen(others);
    (void)snprintf(others + used, sizeof others - used, " and %zu more",
                   count - SHOAL_LISTED_FAILURES);
  }
  shoal_fail(description, SHOAL_OK,
             "env %zu failed, and its episode is cut short%s. The cause: %.300s", failures->envs[0],
             others, failures->first_cause.message);
  atomic_store(&failures->is_locked, false);
  return count > 0;
}
