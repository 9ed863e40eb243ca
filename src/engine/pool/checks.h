// The checks that a pool's call must pass before it changes anything. The caller holds the pool's
// lock.

#ifndef SHOAL_ENGINE_POOL_CHECKS_H_
#define SHOAL_ENGINE_POOL_CHECKS_H_

#include "engine/pool/passes.h"

// Returns whether the caller passed an optional array.
static inline bool shoal_is_given(shoal_array array) {
  return array.dtype || array.data || array.rows;
}

// Checks that `out` has the arrays that a reset needs or, `with_flags`, that a step needs.
shoal_status shoal_check_timestep(const shoal_pool* pool, const shoal_timestep* out,
                                  bool with_flags, shoal_error* error);

// Selects the listed envs, or all, which must be in range, distinct and not in flight.
shoal_status shoal_check_ids(shoal_pool* pool, shoal_array env_ids, shoal_selection* envs,
                             shoal_error* error);

// Checks that each selected env has been reset, leaving out the rows marked in `except`.
shoal_status shoal_check_started(shoal_pool* pool, shoal_selection envs, const uint8_t* except,
                                 shoal_error* error);

// Updates `pool->all_started`, the cache that lets shoal_check_started skip its scan. Call it after
// changing the selected envs' phases.
void shoal_note_phases(shoal_pool* pool, shoal_selection envs);

// Makes the envs that have never been reset count as finished. It follows every SHOAL_SEED.
shoal_sequel shoal_end_unstarted;

// Selects the envs of a step, checks that they can take one, and stores their actions. In a
// lenient call, a bad action or a finished env gives that env a fault and defers the error, and
// `error` must not be NULL.
shoal_status shoal_check_step(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                              shoal_call_flags flags, shoal_selection* envs, shoal_error* error);

// Checks a reset's seeds, and resolves its options.
shoal_status shoal_check_reset(const shoal_pool* pool, const shoal_reset_desc* desc,
                               shoal_option options[SHOAL_MAX_FIELDS], shoal_error* error);

#endif  // SHOAL_ENGINE_POOL_CHECKS_H_
