// The passes that a pool's calls make over their envs.
//
// A pass divides the selected envs among threads, cuts each thread's share into spans of
// consecutive ids, and applies its functions to them. The call's arguments have been checked by
// then.
//
// Ctrl-C can end the passes that return a status (long_loop.h). The envs that a step has not
// reached are then overdue, and the pool's next call steps them. Any other pass leaves its envs as
// never reset, because only some have changed. After such a pass, a call may only leave the pool,
// so any further work goes in the pass's sequel.

#ifndef SHOAL_ENGINE_POOL_PASSES_H_
#define SHOAL_ENGINE_POOL_PASSES_H_

#include "engine/pool/pool_internal.h"

// What a call does to the pool once its pass is complete.
typedef void shoal_sequel(shoal_pool* pool, shoal_selection envs);

// Seeds the envs without resetting them.
shoal_status shoal_pass_seed(shoal_pool* pool, shoal_selection envs, const shoal_reset_desc* desc,
                             shoal_sequel* sequel, shoal_error* error);

// Checks, casts and stores actions. Returns false if any is bad, which gives that env a fault.
bool shoal_pass_actions(shoal_pool* pool, shoal_selection envs, shoal_array actions);

// Seeds and resets, and writes the results to `out` or, if that is NULL, holds them for recv.
shoal_status shoal_pass_reset(shoal_pool* pool, shoal_selection envs, const shoal_reset_desc* desc,
                              const shoal_option* options, const shoal_timestep* out,
                              shoal_sequel* sequel, shoal_error* error);

// Steps with the stored actions, and writes the results to `out`.
shoal_status shoal_pass_step(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out,
                             shoal_error* error);

// Steps the overdue envs with their stored actions, and drops the results.
shoal_status shoal_pass_overdue(shoal_pool* pool, shoal_error* error);

// Steps with the stored actions on this thread, and holds the results for recv.
shoal_queue_fn shoal_pass_queued;

// Writes the results of envs that have just been restored.
shoal_status shoal_pass_restored(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out,
                                 shoal_error* error);

// Writes the results that were held for recv.
void shoal_pass_collect(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out);

#endif  // SHOAL_ENGINE_POOL_PASSES_H_
