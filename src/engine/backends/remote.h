// What the backends whose envs run in other processes have in common.
//
// Such a backend only knows how to start a request, and how to take in the envs that have finished.
// The functions here make the rest of a shoal_backend from those two. A request that has started
// always takes effect. If Ctrl-C ends the wait for it, its envs are overdue, and the pool's next
// call waits for them first, and runs the request's sequel.

#ifndef SHOAL_ENGINE_BACKENDS_REMOTE_H_
#define SHOAL_ENGINE_BACKENDS_REMOTE_H_

#include "engine/pool/passes.h"

enum { SHOAL_LIVENESS_MS = 100 };  // the longest wait between two checks that the workers live

// The first member of such a backend's `backend_state`.
typedef struct shoal_remote {
  // Starts a request, or fails having started none of it.
  shoal_status (*start)(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error);

  // Calls shoal_remote_finish for the envs that have finished. Unless `missing` is 0, it may first
  // wait until that many have, but not past `deadline`.
  shoal_status (*receive)(shoal_pool* pool, size_t missing, int64_t deadline, shoal_error* error);

  bool runs_handlers;  // `receive` runs signal handlers itself, so nobody else need poll for them

  size_t num_awaited;            // the envs of the latest `run` that have yet to finish
  const shoal_timestep* out;     // of that request, while its caller is still there
  shoal_sequel* overdue_sequel;  // of that request, once its caller has gone
} shoal_remote;

// Returns the first env of one of `count` workers, among whom the envs are divided evenly.
static inline size_t shoal_first_env_of(size_t worker, size_t count, size_t num_envs) {
  return num_envs * worker / count;
}

static inline size_t shoal_worker_of(size_t env, size_t count, size_t num_envs) {
  return ((env + 1) * count - 1) / num_envs;
}

void shoal_remote_finish(shoal_pool* pool, size_t env);

shoal_status shoal_remote_run(shoal_pool* pool, const shoal_pool_request* request,
                              shoal_error* error);
shoal_status shoal_remote_finish_overdue(shoal_pool* pool, shoal_error* error);
shoal_status shoal_remote_submit(shoal_pool* pool, shoal_selection envs, shoal_error* error);
shoal_status shoal_remote_poll(shoal_pool* pool, size_t count, int64_t deadline, bool* is_late,
                               shoal_error* error);

#endif  // SHOAL_ENGINE_BACKENDS_REMOTE_H_
