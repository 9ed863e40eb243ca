// A pool's reset, step, send and recv. Each acquires the lock, checks everything, and only then
// changes anything.

#include "base/interrupts.h"
#include "base/system.h"
#include "engine/model/host.h"
#include "engine/pool/checks.h"

static void set_in_flight(shoal_pool* pool, shoal_selection envs, bool is_in_flight) {
  for (size_t row = 0; row < envs.count; row++) {
    pool->is_in_flight[shoal_selected(envs, row)] = is_in_flight;
  }
  pool->num_in_flight += is_in_flight ? envs.count : -envs.count;
}

void shoal_pool_enqueue(shoal_pool* pool, shoal_selection envs, shoal_progress progress) {
  set_in_flight(pool, envs, true);
  shoal_queue_push(&pool->queue, envs.ids, envs.count, progress);
}

void shoal_pool_log_dropped(shoal_pool* pool, shoal_selection envs) {
  const shoal_host* host = pool->batch.env->host_;
  for (size_t row = 0; host && row < envs.count; row++) {
    size_t env = shoal_selected(envs, row);
    shoal_error cause = {""};
    if (pool->batch.workspaces->faults[env] == SHOAL_ENV_FAILED)
      host->explain(host, env, true, &cause);
    if (*cause.message) shoal_failures_add(&pool->failures, env, cause.message);
  }
}

static shoal_status fail_unfinished(shoal_error* error) {
  return shoal_fail(error, SHOAL_TIMEOUT, "the envs in flight have not finished yet");
}

// Returns when a wait for envs that starts now must stop: to time out if the pool has a patience,
// and otherwise to poll for Ctrl-C.
static int64_t end_of_wait(const shoal_pool* pool) {
  return pool->patience_ms > 0 ? shoal_deadline(pool->patience_ms) : shoal_interrupts_next_poll();
}

shoal_status shoal_pool_settle(shoal_pool* pool, shoal_error* error) {
  while (true) {
    bool is_late = false;
    shoal_status status =
        pool->backend->poll(pool, pool->num_in_flight, end_of_wait(pool), &is_late, error);
    if (status || !is_late) return status;
    if (pool->patience_ms > 0) return fail_unfinished(error);
    status = shoal_pool_pause(pool, &(shoal_pause){0}, error);
    if (!status) status = shoal_pool_check_health(pool, error);
    if (status) return status;
  }
}

//-------------------------------------------- reset ----------------------------------------------

// Waits for every env in flight, and drops the results. The envs finish rather than being
// cancelled, so that their random streams do not depend on timing.
static shoal_status discard_in_flight(shoal_pool* pool, shoal_error* error) {
  shoal_status status = shoal_pool_settle(pool, error);
  if (status) return status;
  shoal_selection envs = {pool->ids, pool->num_in_flight};
  shoal_queue_pop(&pool->queue, envs.count, pool->ids);
  set_in_flight(pool, envs, false);
  shoal_pool_log_dropped(pool, envs);
  return SHOAL_OK;
}

static void enqueue_reset(shoal_pool* pool, shoal_selection envs) {
  shoal_note_phases(pool, envs);
  shoal_pool_enqueue(pool, envs, SHOAL_DONE);
}

static bool is_whole(const shoal_reset_desc* desc) {
  return !desc || (!shoal_is_given(desc->env_ids) && !desc->mask);
}

// Resets into `out` or, if that is NULL, into the queue.
static shoal_status reset(shoal_pool* pool, const shoal_reset_desc* desc, const shoal_timestep* out,
                          shoal_error* error) {
  static const shoal_reset_desc defaults;
  if (!desc) desc = &defaults;

  shoal_option options[SHOAL_MAX_FIELDS];
  shoal_selection envs = {0};
  shoal_status status = shoal_check_reset(pool, desc, options, error);
  if (!status && is_whole(desc) && pool->num_in_flight) status = discard_in_flight(pool, error);
  if (!status) status = shoal_check_ids(pool, desc->env_ids, &envs, error);
  if (!status && desc->mask) status = shoal_check_started(pool, envs, desc->mask, error);
  if (status) return status;

  pool->num_overdue = 0;
  shoal_sequel* sequel = out ? shoal_note_phases : enqueue_reset;
  return pool->backend->run(
      pool, &(shoal_pool_request){SHOAL_RESET, envs, out, desc, options, sequel}, error);
}

shoal_status shoal_pool_reset_ex(shoal_pool* pool, const shoal_reset_desc* desc,
                                 const shoal_timestep* out, shoal_error* error) {
  shoal_status status = shoal_pool_enter_to_replace(pool, is_whole(desc), error);
  if (status) return status;
  status = shoal_check_timestep(pool, out, false, error);
  if (!status) status = reset(pool, desc, out, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_async_reset_ex(shoal_pool* pool, const shoal_reset_desc* desc,
                                       shoal_error* error) {
  shoal_status status = shoal_pool_enter_to_replace(pool, is_whole(desc), error);
  if (status) return status;
  status = reset(pool, desc, NULL, error);
  shoal_pool_leave(pool);
  return status;
}

//--------------------------------------------- step ----------------------------------------------

shoal_status shoal_pool_step_ex(shoal_call_flags flags, shoal_pool* pool, shoal_array actions,
                                shoal_array env_ids, const shoal_timestep* out,
                                shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_selection envs = {0};
  status = shoal_check_timestep(pool, out, true, error);
  if (!status) status = shoal_check_step(pool, actions, env_ids, flags, &envs, error);
  if (!status)
    status = pool->backend->run(pool, &(shoal_pool_request){SHOAL_STEP, envs, out}, error);
  shoal_pool_leave(pool);
  return status;
}

//----------------------------------------- send and recv -----------------------------------------

static shoal_status check_enough(size_t needed, size_t in_flight, shoal_error* error) {
  if (in_flight >= needed) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "recv needs %zu envs in flight but would find %zu; call send or async_reset "
                    "first and, under JAX, pass recv the handle that send returned",
                    needed, in_flight);
}

shoal_status shoal_pool_send_ex(shoal_call_flags flags, shoal_pool* pool, shoal_array actions,
                                shoal_array env_ids, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_selection envs = {0};
  status = shoal_check_step(pool, actions, env_ids, flags, &envs, error);
  if (!status && flags.is_before_recv) {
    status = check_enough(pool->batch.spec.batch_size, pool->num_in_flight + envs.count, error);
  }
  if (!status) status = pool->backend->submit(pool, envs, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_send(shoal_pool* pool, shoal_array actions, shoal_array env_ids,
                             shoal_error* error) {
  return shoal_pool_send_ex((shoal_call_flags){0}, pool, actions, env_ids, error);
}

shoal_status shoal_pool_recv_ex(shoal_pool* pool, size_t count, const shoal_timestep* out,
                                shoal_error* error) {
  int64_t deadline = 0;
  while (true) {
    shoal_status status = shoal_pool_enter(pool, error);
    if (status) return status;
    shoal_selection envs = {pool->ids, count ? count : pool->batch.spec.batch_size};
    status = shoal_check_timestep(pool, out, true, error);
    if (!status) status = check_enough(envs.count, pool->num_in_flight, error);
    const shoal_backend* backend = pool->backend;
    bool is_late = false;
    if (!status && backend->is_remote) {
      status = backend->poll(pool, envs.count, end_of_wait(pool), &is_late, error);
    }
    bool is_ready = !status && shoal_queue_pop(&pool->queue, envs.count, pool->ids);
    if (is_ready) {
      backend->collect(pool, envs, out);
      set_in_flight(pool, envs, false);
    }
    shoal_pool_leave(pool);
    if (status || is_ready) return status;

    // wait without the lock, so others can send; as they can also recv or close, check again
    if (!deadline) deadline = end_of_wait(pool);
    if (!backend->is_remote) backend->poll(pool, envs.count, deadline, &is_late, error);
    if (!is_late) continue;
    if (pool->patience_ms > 0 || shoal_interrupts_poll()) return fail_unfinished(error);
    deadline = 0;
  }
}

//-------------------------------------------- others ---------------------------------------------

shoal_status shoal_pool_seed(shoal_pool* pool, const shoal_reset_desc* desc, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_option options[SHOAL_MAX_FIELDS];
  shoal_selection envs = {0};
  status = shoal_check_reset(pool, desc, options, error);
  if (!status) status = shoal_check_ids(pool, desc->env_ids, &envs, error);
  shoal_pool_request request = {SHOAL_SEED, envs, .reset = desc, .sequel = shoal_end_unstarted};
  if (!status) status = pool->backend->run(pool, &request, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_call(shoal_pool* pool, shoal_array env_ids, shoal_error* error) {
  if (!pool->batch.env->host_) return shoal_fail(error, SHOAL_BAD_STATE, "this env has no host");
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_pool_request request = {SHOAL_CALL};
  status = shoal_check_ids(pool, env_ids, &request.envs, error);
  if (!status) status = pool->backend->run(pool, &request, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_count_in_flight(shoal_pool* pool, size_t* count, shoal_error* error) {
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  *count = pool->num_in_flight;
  shoal_pool_leave(pool);
  return SHOAL_OK;
}
