// The backend of envs that run in the pool's own process, whose requests are passes (passes.h).

#include "engine/pool/passes.h"

enum { INLINE_NANOS = 10000 };  // a send that is cheaper than this is not worth waking a worker

static shoal_status run(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error) {
  switch (request->kind) {
    case SHOAL_STEP: return shoal_pass_step(pool, request, error);
    case SHOAL_RESET: return shoal_pass_reset(pool, request, error);
    case SHOAL_SEED: return shoal_pass_seed(pool, request, error);
    case SHOAL_RESUME: return shoal_pass_resume(pool, request, error);
    case SHOAL_CALL: shoal_pass_call(pool, request->envs); return SHOAL_OK;
    default: return SHOAL_OK;  // the pool's columns are the envs' own
  }
}

static shoal_status submit(shoal_pool* pool, shoal_selection envs, shoal_error* error) {
  (void)error;
  bool is_cheap = (double)envs.count * pool->batch.spec.step_nanos < INLINE_NANOS &&
                  (!pool->resets_per_poll || envs.count <= pool->resets_per_poll);
  bool is_inline = is_cheap || pool->batch.env->host_;
  if (is_inline) shoal_pass_queued(pool, 0, envs.ids, envs.count);
  shoal_pool_enqueue(pool, envs, is_inline ? SHOAL_DONE : SHOAL_WAITING);
  return SHOAL_OK;
}

static shoal_status poll_queue(shoal_pool* pool, size_t count, int64_t deadline, bool* is_late,
                               shoal_error* error) {
  (void)error;
  *is_late = !shoal_queue_wait(&pool->queue, count, deadline);
  return SHOAL_OK;
}

static void close_queue(shoal_pool* pool) {
  shoal_queue_close(&pool->queue);
}

const shoal_backend shoal_threads = {run,        shoal_pass_overdue, submit,
                                     poll_queue, shoal_pass_collect, close_queue};
