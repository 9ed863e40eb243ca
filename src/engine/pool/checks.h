// What a call must pass before it may change anything. All of these need the pool's turn.

#ifndef SHOAL_ENGINE_POOL_CHECKS_H_
#define SHOAL_ENGINE_POOL_CHECKS_H_

#include "engine/pool/passes.h"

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

// Keeps that check's shortcut true, after the selected envs' phases were set.
void shoal_note_phases(shoal_pool* pool, shoal_selection envs);

// Selects the envs of a step, checks that they can take one, and stores their actions. If it
// `is_lenient`, which needs `error`, it gives envs faults and defers the error where it can.
shoal_status shoal_check_step(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                              bool is_lenient, shoal_selection* envs, shoal_error* error);

// Checks a reset's seeds, and resolves its options.
shoal_status shoal_check_reset(const shoal_pool* pool, const shoal_reset_desc* desc,
                               shoal_option options[SHOAL_MAX_FIELDS], shoal_error* error);

#endif  // SHOAL_ENGINE_POOL_CHECKS_H_
