// A pool's lifetime: creating it, locking it, surviving a fork, and closing it.

#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "engine/pool/passes.h"
#include "engine/pool/pool_internal.h"

_Static_assert((int)SHOAL_MAX_THREADS <= (int)SHOAL_MAX_WORKERS, "each thread needs a worker");

//-------------------------------------------- forks ----------------------------------------------

static pthread_mutex_t all_pools_mutex = PTHREAD_MUTEX_INITIALIZER;
static shoal_pool* all_pools;

static void lock_all_pools(void) {
  pthread_mutex_lock(&all_pools_mutex);
}

static void unlock_all_pools(void) {
  pthread_mutex_unlock(&all_pools_mutex);
}

static void make_locks(shoal_pool* pool) {
  shoal_fair_lock_init(&pool->lock);
  shoal_queue_init(&pool->queue, shoal_pass_queued, pool);
}

// Makes every pool's locks anew in a forked child. The child has only the thread that forked, so a
// pool that was in use is marked unusable.
static void recover_pools(void) {
  for (shoal_pool* pool = all_pools; pool; pool = pool->next) {
    bool was_busy = shoal_fair_lock_is_held(&pool->lock) || pool->num_in_flight > 0;
    if (was_busy && pool->health == SHOAL_OPEN) pool->health = SHOAL_FORKED_BUSY;
    make_locks(pool);
  }
  unlock_all_pools();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock_all_pools, unlock_all_pools, recover_pools);
}

static void add_to_list(shoal_pool* pool) {
  lock_all_pools();
  pool->next = all_pools;
  pool->link = &all_pools;
  if (all_pools) all_pools->link = &pool->next;
  all_pools = pool;
  unlock_all_pools();
}

static void remove_from_list(shoal_pool* pool) {
  lock_all_pools();
  *pool->link = pool->next;
  if (pool->next) pool->next->link = pool->link;
  unlock_all_pools();
}

//-------------------------------------------- locking --------------------------------------------

static shoal_status acquire_lock(shoal_pool* pool, shoal_error* error) {
  if (!pool) return shoal_fail(error, SHOAL_BAD_VALUE, "the pool is NULL");
  if (shoal_fair_lock_acquire(&pool->lock, pool->patience_ms)) return SHOAL_OK;
  return shoal_fail(error, SHOAL_TIMEOUT, "another thread is using the pool");
}

static shoal_status fail_forked(shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "the pool was in use or had envs in flight when this process was forked; "
                    "fork while it is idle, or make a new pool in the child");
}

static shoal_status check_health(const shoal_pool* pool, shoal_error* error) {
  if (pool->health == SHOAL_CLOSED) return shoal_fail(error, SHOAL_BAD_STATE, "the pool is closed");
  return pool->health == SHOAL_OPEN ? SHOAL_OK : fail_forked(error);
}

shoal_status shoal_pool_enter_to_replace(shoal_pool* pool, bool is_whole, shoal_error* error) {
  shoal_status status = acquire_lock(pool, error);
  if (status) return status;
  pool->caller_float_mode = shoal_float_mode_enter();
  status = check_health(pool, error);

  // a call that overtakes the pass may close the pool, or leave other envs overdue
  while (!status && !is_whole && pool->num_overdue) {
    status = shoal_pass_overdue(pool, error);
    if (!status) status = check_health(pool, error);
  }
  if (status) shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_enter(shoal_pool* pool, shoal_error* error) {
  return shoal_pool_enter_to_replace(pool, false, error);
}

void shoal_pool_leave(shoal_pool* pool) {
  shoal_float_mode_leave(pool->caller_float_mode);
  shoal_fair_lock_release(&pool->lock);
}

shoal_status shoal_pool_pause(shoal_pool* pool, shoal_pause* pause, shoal_error* error) {
  uint64_t float_mode = pool->caller_float_mode;  // a call that overtakes this one stores its own
  shoal_fair_lock_pause(&pool->lock, pause);
  pool->caller_float_mode = float_mode;
  if (pause->is_in_child && pool->health != SHOAL_OPEN) return fail_forked(error);
  if (pause->is_interrupted) return shoal_fail(error, SHOAL_TIMEOUT, "the call was interrupted");
  return SHOAL_OK;
}

//--------------------------------------- deferred errors -----------------------------------------

enum { NO_ERROR, ERROR_LOCKED, HAS_ERROR };

static bool lock_error_if(shoal_pool* pool, int from) {
  return atomic_compare_exchange_strong(&pool->deferral, &from, ERROR_LOCKED);
}

void shoal_pool_defer(shoal_pool* pool, shoal_status status, const shoal_error* error) {
  if (!lock_error_if(pool, NO_ERROR)) return;
  pool->deferred_status = status;
  pool->deferred_error = *error;
  atomic_store(&pool->deferral, HAS_ERROR);
}

shoal_status shoal_pool_take_deferred(shoal_pool* pool, shoal_error* error) {
  if (!lock_error_if(pool, HAS_ERROR)) return SHOAL_OK;
  shoal_status status =
      shoal_fail(error, pool->deferred_status, "in a program on several devices: %.450s",
                 pool->deferred_error.message);
  atomic_store(&pool->deferral, NO_ERROR);
  return status;
}

//-------------------------------------------- making ---------------------------------------------

static void place_held(shoal_pool* pool, shoal_arena* arena) {
  const shoal_timestep_table* table = &pool->batch.table;
  shoal_timestep_arrays* held = &pool->held;
  size_t rows = pool->batch.spec.num_envs;
  for (size_t i = 0; i < table->num_step_columns; i++) {
    const shoal_array_spec* column = &table->step_columns[i];
    shoal_timestep_bind(held, i, column->dtype,
                        shoal_arena_take(arena, rows, shoal_array_bytes(column)));
  }
  if (pool->batch.spec.autoreset != SHOAL_SAME_STEP) return;
  for (size_t i = 0; i < table->num_outputs; i++) {
    held->final_outputs[i] = shoal_arena_take(arena, rows, shoal_array_bytes(&table->outputs[i]));
  }
  held->out.final_outputs = held->final_outputs;
  held->out.final_elapsed_ = shoal_arena_take(arena, rows, sizeof *held->out.final_elapsed_);
}

static void place_sharing(shoal_pool* pool, shoal_arena* arena) {
  shoal_batch* batch = &pool->batch;
  size_t rows = batch->spec.num_envs;
  size_t size = shoal_sharing_place(batch, rows, rows, NULL, &pool->sharing);
  shoal_sharing_place(batch, rows, rows, shoal_arena_take(arena, size, sizeof(double)),
                      &pool->sharing);
  for (int i = 0; batch->workspaces && i <= batch->spec.num_threads; i++) {
    batch->workspaces[i].carry = pool->sharing.carry;
  }
}

// Allocates every array of the pool from an arena. Those that only send and recv use cost no memory
// until they are touched.
static void place(shoal_pool* pool, shoal_arena* arena) {
  shoal_batch* batch = &pool->batch;
  size_t rows = batch->spec.num_envs;
  shoal_batch_place(batch, arena);
  shoal_queue_place(&pool->queue, batch, arena);
  pool->ids = shoal_arena_take(arena, rows, sizeof *pool->ids);
  pool->is_in_flight = shoal_arena_take(arena, rows, sizeof *pool->is_in_flight);
  pool->is_postponed = shoal_arena_take(arena, rows, sizeof *pool->is_postponed);
  pool->overdue = shoal_arena_take(arena, rows, sizeof *pool->overdue);
  place_held(pool, arena);
  if (shoal_plan_shares(batch->plan)) place_sharing(pool, arena);
}

static shoal_status allocate(shoal_pool* pool, shoal_error* error) {
  shoal_arena arena = {0};
  place(pool, &arena);

  // Linux overcommits: it would grant far more than it has, and kill the process later
  size_t num_envs = pool->batch.spec.num_envs;
  double needed = (double)arena.used;
  for (size_t i = 0; i < pool->batch.table.num_outputs; i++) {  // one call's results
    needed += (double)num_envs * (double)shoal_array_bytes(&pool->batch.table.outputs[i]);
  }
  double available = shoal_system_limits().bytes;
  if (needed > available || arena.used == SIZE_MAX) {
    return shoal_fail(error, SHOAL_NO_MEMORY,
                      "num_envs=%zu needs %.3g GB, but this process may use only %.3g GB", num_envs,
                      needed / 1e9, available / 1e9);
  }
  pool->block = shoal_arena_fill(&arena);
  if (!pool->block) {
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory: num_envs=%zu needs %.3g GB", num_envs,
                      needed / 1e9);
  }

  place(pool, &arena);
  return shoal_workspaces_open(&pool->batch, pool->batch.workspaces, error);
}

// Marks every env as never reset, and seeds it from the operating system.
static shoal_status start(shoal_pool* pool, shoal_error* error) {
  const shoal_pool_spec* spec = &pool->batch.spec;
  pool->tuner.threads = spec->num_threads;
  memset(pool->batch.phase, SHOAL_UNSTARTED, spec->num_envs);
  shoal_start_statistics(&pool->batch, pool->batch.workspaces, (shoal_span){0, 0, spec->num_envs});
  shoal_seed seed = shoal_fresh_seed();
  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  status = shoal_pass_seed(pool, (shoal_selection){NULL, spec->num_envs},
                           &(shoal_reset_desc){.seed = &seed}, NULL, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_create_ex(const shoal_pool_desc* desc, shoal_pool** pool,
                                  shoal_error* error) {
  if (pool) *pool = NULL;
  if (!desc || !pool) return shoal_fail(error, SHOAL_BAD_VALUE, "desc and pool must not be NULL");
  shoal_pool* made = calloc(1, sizeof *made);
  if (!made) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a pool");
  made->batch.failures = &made->failures;
  made->patience_ms = desc->patience_ms;
  atomic_init(&made->references, 1);
  make_locks(made);
  add_to_list(made);

  uint64_t float_mode = shoal_float_mode_enter();
  shoal_status status = shoal_batch_open(&made->batch, desc, error);
  if (!status) status = allocate(made, error);
  if (!status) status = start(made, error);
  shoal_float_mode_leave(float_mode);

  if (status) {
    shoal_pool_destroy(made);
  } else {
    *pool = made;
  }
  return status;
}

const shoal_pool_spec* shoal_pool_describe(const shoal_pool* pool) {
  return pool ? &pool->batch.spec : NULL;
}

//------------------------------------------- closing ---------------------------------------------

// Frees the envs of a pool. After a fork in mid-call the model and the scratch may be half updated,
// so they are leaked.
static void free_envs(shoal_pool* pool) {
  shoal_health health = pool->health;
  pool->health = SHOAL_CLOSED;
  if (health == SHOAL_OPEN) {
    shoal_queue_close(&pool->queue);
    shoal_batch_close(&pool->batch);
  }
  if (health != SHOAL_CLOSED) free(pool->block);
}

shoal_status shoal_pool_close(shoal_pool* pool, shoal_error* error) {
  shoal_status status = acquire_lock(pool, error);
  if (status) return status;
  free_envs(pool);
  shoal_fair_lock_release(&pool->lock);
  return SHOAL_OK;
}

void shoal_pool_retain(shoal_pool* pool) {
  atomic_fetch_add(&pool->references, 1);
}

void shoal_pool_destroy(shoal_pool* pool) {
  if (!pool || atomic_fetch_sub(&pool->references, 1) > 1) return;
  remove_from_list(pool);
  free_envs(pool);
  shoal_batch_destroy(&pool->batch);
  shoal_queue_destroy(&pool->queue);
  shoal_fair_lock_destroy(&pool->lock);
  free(pool);
}
