#include "engine/backends/remote.h"

#include "base/interrupts.h"
#include "base/system.h"

#define CLOSING_NANOS 2e9  // how long a call may keep a close waiting, as an env may be stuck

void shoal_remote_finish(shoal_pool* pool, size_t env) {
  if (pool->is_in_flight[env]) {
    shoal_queue_finish(&pool->queue, env);
  } else {
    ((shoal_remote*)pool->backend_state)->num_awaited--;
  }
}

static shoal_status receive(shoal_pool* pool, size_t missing, int64_t deadline,
                            shoal_error* error) {
  const shoal_remote* self = pool->backend_state;
  int64_t next_check = shoal_deadline(SHOAL_LIVENESS_MS);
  shoal_status status =
      self->receive(pool, missing, deadline < next_check ? deadline : next_check, error);
  int64_t closing_since = atomic_load(&pool->closing_since);
  if (closing_since && (double)(shoal_now() - closing_since) > CLOSING_NANOS) {
    shoal_pool_break(pool, &(shoal_error){"it was asked to be during a call"});
  }
  return status ? status : shoal_pool_check_health(pool, error);
}

// Waits for the awaited envs, but only until a poll for Ctrl-C is due.
static shoal_status wait_until_poll(shoal_pool* pool, shoal_error* error) {
  const shoal_remote* self = pool->backend_state;
  int64_t next_poll = self->runs_handlers ? SHOAL_NEVER : shoal_interrupts_next_poll();
  shoal_status status = SHOAL_OK;
  while (!status && self->num_awaited && shoal_now() < next_poll) {
    status = receive(pool, self->num_awaited, next_poll, error);
  }
  return status;
}

//-------------------------------------------- calls ----------------------------------------------

typedef struct remote_call {
  shoal_pool* pool;
  const shoal_pool_request* request;
  shoal_status status;
  shoal_error* error;
} remote_call;

// Reports a request whose envs have all finished, or else leaves them overdue.
static void conclude(const remote_call* call) {
  shoal_pool* pool = call->pool;
  const shoal_pool_request* request = call->request;
  shoal_remote* self = pool->backend_state;
  if (call->status) {
    for (size_t row = 0; row < request->envs.count; row++) {
      pool->overdue[row] = (int32_t)shoal_selected(request->envs, row);
    }
    pool->num_overdue = request->envs.count;
    self->overdue_sequel = request->sequel;
  } else {
    if (request->out) pool->backend->collect(pool, request->envs, request->out);
    if (request->sequel) request->sequel(pool, request->envs);
  }
  self->out = NULL;
}

// Does all that is left of a call, on a thread that has overtaken its caller.
static void finish(void* context) {
  remote_call* call = context;
  const shoal_remote* self = call->pool->backend_state;
  uint64_t float_mode = shoal_float_mode_enter();
  while (!call->status && self->num_awaited) {
    call->status = wait_until_poll(call->pool, call->error);
    if (!call->status && self->num_awaited && shoal_interrupts_poll()) {
      call->status = shoal_fail(call->error, SHOAL_TIMEOUT, "the call was interrupted");
    }
  }
  conclude(call);
  shoal_float_mode_leave(float_mode);
}

shoal_status shoal_remote_run(shoal_pool* pool, const shoal_pool_request* request,
                              shoal_error* error) {
  shoal_remote* self = pool->backend_state;
  shoal_status status = self->start(pool, request, error);
  if (status) return status;
  self->num_awaited = request->envs.count;
  self->out = request->out;

  shoal_error cause;
  remote_call call = {pool, request, .error = &cause};
  while (!(status = wait_until_poll(pool, error)) && self->num_awaited) {
    shoal_pause pause = {finish, &call};
    status = shoal_pool_pause(pool, &pause, error);
    if (!status && call.status) return shoal_fail(error, call.status, "%s", cause.message);
    if (pause.is_overtaken || pause.is_in_child) return status;
    if (status) break;
  }
  call.status = status;
  conclude(&call);
  return status;
}

shoal_status shoal_remote_finish_overdue(shoal_pool* pool, shoal_error* error) {
  const shoal_remote* self = pool->backend_state;
  shoal_status status = wait_until_poll(pool, error);
  if (status) return status;
  if (self->num_awaited) return shoal_pool_pause(pool, &(shoal_pause){0}, error);
  shoal_selection envs = {pool->overdue, pool->num_overdue};
  if (self->overdue_sequel) self->overdue_sequel(pool, envs);
  bool is_for_recv = pool->is_in_flight[envs.ids[0]];
  if (!is_for_recv) shoal_pool_log_dropped(pool, envs);
  shoal_clear_overdue(pool, envs);
  return SHOAL_OK;
}

shoal_status shoal_remote_submit(shoal_pool* pool, shoal_selection envs, shoal_error* error) {
  const shoal_remote* self = pool->backend_state;
  shoal_status status = self->start(pool, &(shoal_pool_request){SHOAL_STEP, envs}, error);
  if (status) return status;
  shoal_pool_enqueue(pool, envs, SHOAL_ELSEWHERE);
  return receive(pool, 0, 0, error);
}

shoal_status shoal_remote_poll(shoal_pool* pool, size_t count, int64_t deadline, bool* is_late,
                               shoal_error* error) {
  if (count > pool->num_in_flight) count = pool->num_in_flight;
  shoal_status status = SHOAL_OK;
  for (size_t done = 0; !status && (done = shoal_queue_count_done(&pool->queue)) < count;) {
    *is_late = shoal_now() >= deadline;
    if (*is_late) break;
    status = receive(pool, count - done, deadline, error);
  }
  return status;
}
