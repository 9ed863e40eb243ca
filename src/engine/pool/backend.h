// The Backend seam: where a pool's envs run.
//
// Everything above the seam is the same for all backends: the lock, the checks, which envs are in
// flight, and the statistics that envs share. A backend gets only requests that have passed the
// checks, with their actions stored in the pool's own column.
//
//   threads.c                     the pool's own process, on the shared worker threads
//   engine/backends/processes.h   child processes, which map the pool's columns
//   engine/backends/shards.h      pools on other machines, which keep their own columns
//
// Whoever calls one of its functions holds the pool's lock, except as `poll` says.

#ifndef SHOAL_ENGINE_POOL_BACKEND_H_
#define SHOAL_ENGINE_POOL_BACKEND_H_

#include "engine/step/episodes.h"

typedef enum shoal_request_kind {
  SHOAL_STEP,    // with the stored actions
  SHOAL_RESET,   // after seeding
  SHOAL_SEED,    // alone
  SHOAL_RESUME,  // from the state that a restore has written into the pool's columns
  SHOAL_CALL,    // the `call` of a hosted env
  SHOAL_SAVE,    // make the pool's columns hold the envs' state, for the caller to read
  SHOAL_LOAD,    // take up what the caller has changed in those columns and in the params
} shoal_request_kind;

static inline bool shoal_has_results(shoal_request_kind kind) {
  return kind == SHOAL_STEP || kind == SHOAL_RESET || kind == SHOAL_RESUME;
}

// What a call does to the pool once its request has been carried out.
typedef void shoal_sequel(shoal_pool* pool, shoal_selection envs);

typedef struct shoal_pool_request {
  shoal_request_kind kind;
  shoal_selection envs;
  const shoal_timestep* out;      // for its results; without it, they are held for `collect`
  const shoal_reset_desc* reset;  // the seeds and the mask
  const shoal_option* options;    // of a reset, resolved
  shoal_sequel* sequel;           // optional
} shoal_pool_request;

typedef struct shoal_backend {
  // Carries out a request. It polls for Ctrl-C, so another call may run meanwhile (see
  // base/fair_lock.h). Afterwards the caller may only leave the pool, and any further work goes in
  // the sequel. SAVE and LOAD let no other call in.
  shoal_status (*run)(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error);

  // Goes on with the envs that an interrupted `run` has left overdue, and drops their results.
  shoal_status (*finish_overdue)(shoal_pool* pool, shoal_error* error);

  // Starts a step of some envs, and puts them in flight.
  shoal_status (*submit)(shoal_pool* pool, shoal_selection envs, shoal_error* error);

  // Waits until `count` envs in flight have finished, or all have. At `deadline`, it sets `is_late`
  // instead. Unless the backend is remote, the caller need not hold the lock.
  shoal_status (*poll)(shoal_pool* pool, size_t count, int64_t deadline, bool* is_late,
                       shoal_error* error);

  // Writes the results that were held.
  void (*collect)(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out);

  // Drops the envs in flight, and frees what the backend has.
  void (*close)(shoal_pool* pool);

  bool is_remote;  // the envs run in other processes, and a request cannot be taken back
} shoal_backend;

extern const shoal_backend shoal_threads;

#endif  // SHOAL_ENGINE_POOL_BACKEND_H_
