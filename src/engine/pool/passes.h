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

// Checks, casts and stores actions. Returns false if any is bad, which gives that env a fault.
bool shoal_pass_actions(shoal_pool* pool, shoal_selection envs, shoal_array actions);

// Each of these carries out one kind of request.
shoal_status shoal_pass_step(shoal_pool* pool, const shoal_pool_request* request,
                             shoal_error* error);
shoal_status shoal_pass_reset(shoal_pool* pool, const shoal_pool_request* request,
                              shoal_error* error);
shoal_status shoal_pass_seed(shoal_pool* pool, const shoal_pool_request* request,
                             shoal_error* error);
shoal_status shoal_pass_resume(shoal_pool* pool, const shoal_pool_request* request,
                               shoal_error* error);
void shoal_pass_call(shoal_pool* pool, shoal_selection envs);

// Finds the seed that a reset has for the env in one of its rows, or returns false.
bool shoal_seed_of_row(const shoal_reset_desc* desc, size_t env, size_t row, shoal_seed* seed);

// Writes the step columns and any final outputs of envs that have just been reset, as recv returns
// them. They look like those of the step that follows an episode's end.
void shoal_write_reset_as_step(const shoal_batch* batch, const shoal_workspace* workspace,
                               shoal_span span, const shoal_timestep* out);

// Steps the overdue envs with their stored actions, and drops the results.
shoal_status shoal_pass_overdue(shoal_pool* pool, shoal_error* error);

// Ends an interrupted step. Late stages of wrappers have yet to see it, in all of its envs.
shoal_sequel shoal_clear_overdue;

// Steps with the stored actions on this thread, and holds the results for recv.
shoal_queue_fn shoal_pass_queued;

// Writes the results that were held for recv.
void shoal_pass_collect(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out);

// Writes only the pool's report, for results whose other arrays are in `out` already.
void shoal_pass_report(shoal_pool* pool, shoal_selection envs, const shoal_timestep* out);

// Copies a span's rows of every array that both timesteps have, from row `span.env` of the first to
// row `span.row` of the second, whose dtypes may be narrower.
void shoal_copy_timestep(const shoal_batch* batch, const shoal_timestep* from, shoal_span span,
                         const shoal_timestep* to);

#endif  // SHOAL_ENGINE_POOL_PASSES_H_
