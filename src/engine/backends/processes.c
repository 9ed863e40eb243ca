// The parent's side of processes.h.

#include "engine/backends/processes.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/system.h"
#include "base/system_processes.h"
#include "engine/backends/mailbox.h"

// What the parent knows of one child.
typedef struct worker {
  shoal_child child;
  int process;
  uint64_t num_sent;
  uint64_t num_done;  // that the parent has taken in
  int64_t since;      // it has been on its present command at least since then
  bool is_lost;       // and has yet to be replaced
  bool is_late;
} worker;

typedef struct processes {
  shoal_remote remote;
  shoal_processes_desc desc;
  worker* workers;
  struct pollfd* sockets;  // by worker
  int64_t next_check;      // of whether they live
  void* block;
} processes;

static uint64_t count_outstanding(const worker* each) {
  return each->num_sent - each->num_done;
}

//------------------------------------------- sending ---------------------------------------------

// Seeds are plain data, so the parent writes them into the columns itself.
static void prepare_reset(shoal_pool* pool, const shoal_pool_request* request) {
  const processes* self = pool->backend_state;
  const shoal_reset_desc* desc = request->reset;
  for (size_t row = 0; row < request->envs.count; row++) {
    size_t env = shoal_selected(request->envs, row);
    shoal_seed seed;
    if ((desc->mask && !desc->mask[row]) || !shoal_seed_of_row(desc, env, row, &seed)) continue;
    shoal_seed_env(&pool->batch, pool->batch.workspaces, env, seed);
  }
  for (worker* each = self->workers; each < self->workers + self->desc.count; each++) {
    for (size_t i = 0; i < pool->batch.num_reset_options; i++) {
      each->child.mailbox->reset_options[i] = request->options[i].number;
    }
  }
}

static shoal_status start(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error) {
  (void)error;
  const processes* self = pool->backend_state;
  const uint8_t* mask = request->reset ? request->reset->mask : NULL;
  if (request->reset) prepare_reset(pool, request);

  int64_t now = shoal_now();
  for (size_t row = 0; row < request->envs.count; row++) {
    size_t env = shoal_selected(request->envs, row);
    worker* owner =
        &self->workers[shoal_worker_of(env, self->desc.count, pool->batch.spec.num_envs)];
    if (!count_outstanding(owner)) owner->since = now;
    *shoal_command_at(&owner->child, owner->num_sent++) =
        (shoal_command){(int32_t)env, (uint8_t)request->kind, !mask || mask[row]};
  }

  // all commands come before the first wake-up, as a child that wakes may take this core
  for (size_t i = 0; i < self->desc.count; i++) {
    atomic_store(&self->workers[i].child.mailbox->num_sent, self->workers[i].num_sent);
  }
  for (size_t i = 0; i < self->desc.count; i++) {
    const worker* each = &self->workers[i];
    if (count_outstanding(each) && atomic_exchange(&each->child.mailbox->is_asleep, false)) {
      shoal_wake(self->sockets[i].fd);
    }
  }
  return SHOAL_OK;
}

//------------------------------------------ receiving --------------------------------------------

// Takes in the envs that have finished, and returns their number.
static size_t take_finished(shoal_pool* pool, int64_t now) {
  const processes* self = pool->backend_state;
  size_t count = 0;
  for (worker* each = self->workers; each < self->workers + self->desc.count; each++) {
    uint64_t num_done = atomic_load(&each->child.mailbox->num_done);
    if (num_done > each->num_done) each->since = now;
    for (; each->num_done < num_done; each->num_done++, count++) {
      shoal_remote_finish(pool, (size_t)shoal_command_at(&each->child, each->num_done)->env);
    }
  }
  return count;
}

// Sleeps until `missing` more envs may have finished. That cannot be before some child has done its
// even share of them or, if all are missing, before the busiest has. So none wakes the parent
// sooner.
static void sleep_for(const processes* self, size_t missing, int64_t deadline) {
  const worker* end = self->workers + self->desc.count;
  const worker* busiest = self->workers;
  size_t num_busy = 0;
  uint64_t total = 0;
  for (const worker* each = self->workers; each < end; each++) {
    num_busy += count_outstanding(each) > 0;
    total += count_outstanding(each);
    if (count_outstanding(each) >= count_outstanding(busiest)) busiest = each;
  }
  bool needs_all = missing >= total;
  uint64_t share = needs_all ? total : (missing + num_busy - 1) / num_busy;

  bool is_due = false;
  for (const worker* each = self->workers; each < end; each++) {
    uint64_t own = count_outstanding(each) < share ? count_outstanding(each) : share;
    if (!own || (needs_all && each != busiest)) continue;
    atomic_store(&each->child.mailbox->wake_at, each->num_done + own);
    is_due |= atomic_load(&each->child.mailbox->num_done) >= each->num_done + own;
  }
  if (!is_due) shoal_sleep_on(self->sockets, self->desc.count, deadline);
  for (const worker* each = self->workers; each < end; each++) {
    atomic_store(&each->child.mailbox->wake_at, 0);
  }
}

// Marks the children that have died or are late.
static void find_lost(processes* self, int64_t now) {
  bool is_check_due = now >= self->next_check;
  if (is_check_due) self->next_check = shoal_deadline(SHOAL_LIVENESS_MS);
  for (size_t i = 0; i < self->desc.count; i++) {
    worker* each = &self->workers[i];
    if (each->is_lost) continue;
    each->is_lost = self->sockets[i].revents || (is_check_due && shoal_has_ended(each->process));
    each->is_late = !each->is_lost && self->desc.timeout > 0 && count_outstanding(each) &&
                    (double)(now - each->since) > self->desc.timeout * 1e9;
    each->is_lost |= each->is_late;
  }
}

// Has the caller replace a lost child. The new one goes on with the same commands, and truncates
// each episode at its next step.
static shoal_status replace(shoal_pool* pool, size_t index, shoal_error* error) {
  const processes* self = pool->backend_state;
  worker* lost = &self->workers[index];
  uint64_t num_done = atomic_load(&lost->child.mailbox->num_done);
  shoal_loss loss = {index, lost->is_late, -1, num_done};
  if (num_done < lost->num_sent) loss.env = shoal_command_at(&lost->child, num_done)->env;

  self->sockets[index] = (struct pollfd){-1};  // the caller may close it
  shoal_process process;
  shoal_error cause;
  shoal_status status = self->desc.replace(self->desc.context, loss, &process, &cause);
  if (status && status != SHOAL_TIMEOUT) shoal_pool_break(pool, &cause);
  if (status) return shoal_fail(error, status, "%s", cause.message);

  for (size_t i = 0; i < lost->child.num_envs; i++) {
    shoal_failures_add(&pool->failures, lost->child.first_env + i, cause.message);
  }
  *lost = (worker){lost->child, process.id, lost->num_sent, lost->num_done, shoal_now()};
  self->sockets[index].fd = process.socket;
  return SHOAL_OK;
}

// The parent never spins, as that would take a core from a child.
static shoal_status receive(shoal_pool* pool, size_t missing, int64_t deadline,
                            shoal_error* error) {
  processes* self = pool->backend_state;
  if (!missing) return SHOAL_OK;
  int64_t now = shoal_now();
  size_t taken = take_finished(pool, now);
  if (taken < missing) {
    sleep_for(self, missing - taken, deadline);
    take_finished(pool, now = shoal_now());
  }

  find_lost(self, now);
  shoal_status status = SHOAL_OK;
  for (size_t i = 0; !status && i < self->desc.count; i++) {
    if (self->workers[i].is_lost) status = replace(pool, i, error);
  }
  return status;
}

//----------------------------------------- the backend -------------------------------------------

static shoal_status run(shoal_pool* pool, const shoal_pool_request* request, shoal_error* error) {
  bool needs_objects = shoal_has_results(request->kind) || request->kind == SHOAL_CALL;
  return (needs_objects ? shoal_remote_run : shoal_threads.run)(pool, request, error);
}

static void close_processes(shoal_pool* pool) {
  free(((processes*)pool->backend_state)->block);
}

static const shoal_backend backend = {run,
                                      shoal_remote_finish_overdue,
                                      shoal_remote_submit,
                                      shoal_remote_poll,
                                      shoal_pass_collect,
                                      close_processes,
                                      .is_remote = true};

size_t shoal_processes_bytes(size_t num_envs, size_t num_processes) {
  return num_processes * sizeof(shoal_mailbox) + num_envs * sizeof(shoal_command);
}

static processes* place(size_t count, shoal_arena* arena) {
  processes* self = shoal_arena_take(arena, 1, sizeof *self);
  worker* workers = shoal_arena_take(arena, count, sizeof *workers);
  struct pollfd* sockets = shoal_arena_take(arena, count, sizeof *sockets);
  if (self) *self = (processes){{start, receive}, .workers = workers, .sockets = sockets};
  return self;
}

shoal_status shoal_processes_attach(shoal_pool* pool, const shoal_processes_desc* desc,
                                    shoal_error* error) {
  shoal_arena arena = {0};
  place(desc->count, &arena);
  void* block = shoal_arena_fill(&arena);
  if (!block) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the workers");
  processes* self = place(desc->count, &arena);
  self->block = block;
  self->desc = *desc;
  for (size_t i = 0; i < desc->count; i++) {
    self->workers[i] = (worker){shoal_child_at(pool, i, desc->count), desc->processes[i].id};
    self->sockets[i].fd = desc->processes[i].socket;
  }
  pool->backend_state = self;
  pool->backend = &backend;
  return SHOAL_OK;
}
