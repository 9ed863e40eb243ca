// A pool's lifetime: creating it, locking it, surviving a fork, and closing it.

#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "base/system_processes.h"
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

// Returns whether a pool's calls may run an interpreter, as for a hosted env or for Ray.
static bool calls_back(const shoal_pool* pool) {
  return pool->setup.owner;
}

// Makes every pool's locks anew in a forked child. The child has only the thread that forked, so a
// pool that was in use is marked unusable. So is one that would share its workers with the parent.
static void recover_pools(void) {
  for (shoal_pool* pool = all_pools; pool; pool = pool->next) {
    bool was_busy = shoal_fair_lock_is_held(&pool->lock) || pool->num_in_flight > 0;
    if ((was_busy || calls_back(pool)) && pool->health != SHOAL_CLOSED) pool->health = SHOAL_FORKED;
    atomic_store(&pool->holder, NULL);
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

static _Thread_local char this_thread;  // whose address tells threads apart

// Notes who has the lock. Any code may run in an interpreter, such as a signal handler that uses
// the same pool, which would otherwise wait for itself.
static void note_holder(shoal_pool* pool, bool is_this_thread) {
  if (calls_back(pool)) atomic_store(&pool->holder, is_this_thread ? &this_thread : NULL);
}

static bool is_holder(shoal_pool* pool) {
  return calls_back(pool) && atomic_load(&pool->holder) == &this_thread;
}

static shoal_status acquire_lock(shoal_pool* pool, shoal_error* error) {
  if (!pool) return shoal_fail(error, SHOAL_BAD_VALUE, "the pool is NULL");
  if (is_holder(pool)) {
    return shoal_fail(error, SHOAL_BAD_STATE,
                      "this thread is in the middle of a call on the pool; let a signal handler "
                      "set a flag instead");
  }
  if (!shoal_fair_lock_acquire(&pool->lock, pool->patience_ms)) {
    return shoal_fail(error, SHOAL_TIMEOUT, "another thread is using the pool");
  }
  note_holder(pool, true);
  return SHOAL_OK;
}

static void release_lock(shoal_pool* pool) {
  note_holder(pool, false);
  shoal_fair_lock_release(&pool->lock);
}

static shoal_status fail_forked(const shoal_pool* pool, shoal_error* error) {
  return shoal_fail(error, SHOAL_BAD_STATE, "%s",
                    calls_back(pool)
                        ? "a forked process cannot use a pool of Python envs or one on Ray; make a "
                          "new pool in the child"
                        : "the pool was in use or had envs in flight when this process was forked; "
                          "fork while it is idle, or make a new pool in the child");
}

shoal_status shoal_pool_check_health(const shoal_pool* pool, shoal_error* error) {
  switch (pool->health) {
    case SHOAL_OPEN: return SHOAL_OK;
    case SHOAL_FORKED: return fail_forked(pool, error);
    case SHOAL_BROKEN: return shoal_fail(error, SHOAL_BAD_STATE, "%s", pool->breakage.message);
    default: return shoal_fail(error, SHOAL_BAD_STATE, "the pool is closed");
  }
}

shoal_status shoal_pool_break(shoal_pool* pool, const shoal_error* cause) {
  if (pool->health != SHOAL_OPEN) return SHOAL_BAD_STATE;
  pool->health = SHOAL_BROKEN;
  return shoal_fail(&pool->breakage, SHOAL_BAD_STATE, "the pool is closed, as %.480s",
                    cause->message);
}

shoal_status shoal_pool_enter_to_replace(shoal_pool* pool, bool is_whole, shoal_error* error) {
  shoal_status status = acquire_lock(pool, error);
  if (status) return status;
  pool->caller_float_mode = shoal_float_mode_enter();
  status = shoal_pool_check_health(pool, error);

  // a call that overtakes this one may close the pool, or leave other envs overdue
  while (!status && pool->num_overdue && (!is_whole || pool->backend->is_remote)) {
    status = pool->backend->finish_overdue(pool, error);
    if (!status) status = shoal_pool_check_health(pool, error);
  }
  if (status) shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_enter(shoal_pool* pool, shoal_error* error) {
  return shoal_pool_enter_to_replace(pool, false, error);
}

void shoal_pool_leave(shoal_pool* pool) {
  shoal_float_mode_leave(pool->caller_float_mode);
  release_lock(pool);
}

shoal_status shoal_pool_pause(shoal_pool* pool, shoal_pause* pause, shoal_error* error) {
  uint64_t float_mode = pool->caller_float_mode;  // a call that overtakes this one stores its own
  note_holder(pool, false);
  shoal_fair_lock_pause(&pool->lock, pause);
  note_holder(pool, true);
  pool->caller_float_mode = float_mode;
  if (pause->is_in_child && pool->health != SHOAL_OPEN) return fail_forked(pool, error);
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
  const shoal_pool_spec* spec = &pool->batch.spec;
  shoal_timestep_place(&pool->batch.table, spec->num_envs, pool->setup.role == SHOAL_DRIVER,
                       spec->autoreset == SHOAL_SAME_STEP, arena, &pool->held);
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

// Allocates every array of the pool: those that stepping reads and writes from `by_env`, and the
// others from `arena`. Those that only send and recv use cost no memory until they are touched.
static void place(shoal_pool* pool, shoal_arena* by_env, shoal_arena* arena) {
  shoal_batch* batch = &pool->batch;
  size_t rows = batch->spec.num_envs;
  shoal_batch_place(batch, by_env, arena);
  shoal_queue_place(&pool->queue, batch, arena);
  pool->ids = shoal_arena_take(arena, rows, sizeof *pool->ids);
  pool->is_in_flight = shoal_arena_take(arena, rows, sizeof *pool->is_in_flight);
  pool->is_postponed = shoal_arena_take(arena, rows, sizeof *pool->is_postponed);
  pool->overdue = shoal_arena_take(arena, rows, sizeof *pool->overdue);
  place_held(pool, by_env);
  if (shoal_plan_shares(batch->plan)) place_sharing(pool, by_env);
  pool->extra = shoal_arena_take(by_env, 1, pool->setup.extra_bytes);
}

// Returns the memory that a pool will touch: its arrays, and one call's results. A driver's state
// columns are touched only by a call that reads or writes the state.
static double count_needed(const shoal_pool* pool, double allocated) {
  const shoal_batch* batch = &pool->batch;
  double row_bytes = 0;
  for (size_t i = 0; i < batch->table.num_outputs; i++) {
    row_bytes += (double)shoal_array_bytes(&batch->table.outputs[i]);
  }
  for (size_t i = 0; pool->setup.role == SHOAL_DRIVER && i < batch->descriptor.num_env_columns;
       i++) {
    row_bytes -= (double)batch->column_bytes[i];
  }
  return allocated + (double)batch->spec.num_envs * row_bytes;
}

static shoal_status allocate(shoal_pool* pool, shoal_error* error) {
  shoal_arena arena = {0};
  shoal_arena mapped = {0};
  bool is_shared = pool->setup.role == SHOAL_PARENT || pool->setup.role == SHOAL_CHILD;
  shoal_arena* by_env = pool->setup.role == SHOAL_LOCAL ? &arena : &mapped;
  place(pool, by_env, &arena);

  // Linux overcommits: it would grant far more than it has, and kill the process later
  size_t num_envs = pool->batch.spec.num_envs;
  double needed = count_needed(pool, (double)arena.used + (double)mapped.used);
  double available = shoal_system_limits().bytes;
  if (needed > available || arena.used == SIZE_MAX) {
    return shoal_fail(error, SHOAL_NO_MEMORY,
                      "num_envs=%zu needs %.3g GB, but this process may use only %.3g GB", num_envs,
                      needed / 1e9, available / 1e9);
  }
  pool->block = shoal_arena_fill(&arena);
  pool->mapped_bytes = mapped.used;
  if (mapped.used) pool->mapping = shoal_map(is_shared ? pool->setup.file : -1, mapped.used);
  if (!pool->block || (mapped.used && !pool->mapping)) {
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory: num_envs=%zu needs %.3g GB", num_envs,
                      needed / 1e9);
  }

  mapped = (shoal_arena){pool->mapping};
  place(pool, by_env, &arena);
  return shoal_workspaces_open(&pool->batch, pool->batch.workspaces, error);
}

// Marks every env as never reset, and seeds it from the operating system. A shard does its own
// seeding, and so does a hosted env, for all but the stream that wrappers draw from.
static shoal_status start(shoal_pool* pool, shoal_error* error) {
  const shoal_pool_spec* spec = &pool->batch.spec;
  pool->tuner.threads = spec->num_threads;
  if (pool->setup.role == SHOAL_CHILD) return SHOAL_OK;
  memset(pool->batch.phase, SHOAL_UNSTARTED, spec->num_envs);
  shoal_start_statistics(&pool->batch, pool->batch.workspaces, (shoal_span){0, 0, spec->num_envs});
  shoal_seed seed = shoal_fresh_seed();
  for (size_t env = 0; pool->batch.env->host_ && env < spec->num_envs; env++, seed.low++) {
    pool->batch.workspaces->data.random[env] = shoal_random_seeded(seed);
  }
  if (pool->batch.env->host_ || pool->setup.role == SHOAL_DRIVER) return SHOAL_OK;

  shoal_status status = shoal_pool_enter(pool, error);
  if (status) return status;
  shoal_pool_request request = {
      SHOAL_SEED, {NULL, spec->num_envs}, .reset = &(shoal_reset_desc){.seed = &seed}};
  status = shoal_pass_seed(pool, &request, error);
  shoal_pool_leave(pool);
  return status;
}

shoal_status shoal_pool_create_ex(const shoal_pool_desc* desc, shoal_pool_setup setup,
                                  shoal_pool** pool, shoal_error* error) {
  if (pool) *pool = NULL;
  if (!desc || !pool) return shoal_fail(error, SHOAL_BAD_VALUE, "desc and pool must not be NULL");
  shoal_pool* made = calloc(1, sizeof *made);
  if (!made) {
    if (setup.owner) setup.release(setup.owner);
    return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a pool");
  }
  made->backend = &shoal_threads;
  made->setup = setup;
  made->patience_ms = desc->patience_ms;
  atomic_init(&made->references, 1);
  make_locks(made);
  add_to_list(made);

  uint64_t float_mode = shoal_float_mode_enter();
  shoal_status status = shoal_batch_open(&made->batch, desc, error);
  if (!status && !made->batch.env->host_) made->batch.failures = &made->failures;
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
  if (health == SHOAL_OPEN || health == SHOAL_BROKEN) {
    pool->backend->close(pool);
    shoal_batch_close(&pool->batch);
  }
  if (health == SHOAL_CLOSED) return;
  free(pool->block);
  if (pool->mapping) shoal_unmap(pool->mapping, pool->mapped_bytes);
}

shoal_status shoal_pool_close(shoal_pool* pool, shoal_error* error) {
  if (!pool) return shoal_fail(error, SHOAL_BAD_VALUE, "the pool is NULL");
  if (is_holder(pool)) {  // the call that this one has interrupted still needs the memory
    shoal_pool_break(pool, &(shoal_error){"it was asked to be during a call"});
    return SHOAL_OK;
  }
  atomic_store(&pool->closing_since, shoal_now());
  shoal_status status = acquire_lock(pool, error);
  if (status) return status;
  free_envs(pool);
  release_lock(pool);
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
  if (pool->setup.owner) pool->setup.release(pool->setup.owner);
  free(pool);
}
