// The inside of a pool, and the calls that only Shoal's own bindings make.
//
// A pool is a batch that owns its state, with a lock and a queue. Every call takes the lock, checks
// all of its arguments (checks.h), and only then hands a request to its backend (backend.h), so a
// refused call changes nothing. `send` also puts its envs on the queue (queue.h), while workers
// step them without the lock. They are in flight until `recv` returns their results.
//
// A call that Ctrl-C ends (base/interrupts.h) returns SHOAL_TIMEOUT.

#ifndef SHOAL_ENGINE_POOL_POOL_INTERNAL_H_
#define SHOAL_ENGINE_POOL_POOL_INTERNAL_H_

#include "base/fair_lock.h"
#include "base/tuner.h"
#include "engine/pool/backend.h"
#include "engine/pool/queue.h"
#include "engine/step/batch.h"
#include "engine/step/failures.h"
#include "engine/step/fields.h"
#include "engine/step/snapshot.h"
#include "engine/step/wrapped.h"

typedef enum shoal_health {
  SHOAL_OPEN,
  SHOAL_CLOSED,
  SHOAL_FORKED,  // this process is a fork, which cannot use it
  SHOAL_BROKEN,  // every call fails with `breakage`, but its memory has yet to be freed
} shoal_health;

// Which part of the envs' work a pool does.
typedef enum shoal_role {
  SHOAL_LOCAL,   // all of it
  SHOAL_PARENT,  // the checks and the reports, while its children change the columns
  SHOAL_CHILD,   // those changes, in its parent's columns
  SHOAL_DRIVER,  // the checks and the late stages of wrappers, on results that its shards send
  SHOAL_SHARD,   // the rest, for some of a driver's envs
} shoal_role;

// How a pool is set up, beyond its shoal_pool_desc. Zero it for a local pool.
typedef struct shoal_pool_setup {
  shoal_role role;
  int file;            // of a parent or a child: the empty file that is to hold the columns
  size_t extra_bytes;  // and the size of `extra`, which it holds too
  void* owner;         // optional: what the env and the backend need for as long as the pool lives
  void (*release)(void* owner);
} shoal_pool_setup;

struct shoal_pool {
  shoal_batch batch;
  shoal_queue queue;
  const shoal_backend* backend;
  void* backend_state;
  shoal_pool_setup setup;
  int patience_ms;
  _Atomic(const void*) holder;  // if an interpreter runs during its calls: who has the lock
  atomic_int references;        // the creator's, and any JAX handle's
  shoal_pool* next;             // in the list of all pools, which a fork goes through
  shoal_pool** link;
  atomic_int deferral;  // a state machine that guards the next two
  shoal_status deferred_status;
  shoal_error deferred_error;
  shoal_failures failures;
  _Atomic int64_t closing_since;  // when a close began to wait for the lock, or 0

  // The lock guards all that follows, and the rows of the envs that are not in flight.
  shoal_fair_lock lock;
  uint64_t caller_float_mode;
  shoal_health health;
  shoal_error breakage;
  void* block;    // the one allocation that holds every array,
  void* mapping;  // except those that a parent shares with its children
  size_t mapped_bytes;
  void* extra;   // there, for the backend
  int32_t* ids;  // the envs of the current call, checked
  uint8_t* is_in_flight;
  uint8_t* is_postponed;  // by row, within a long loop; otherwise all zero
  int32_t* overdue;       // the envs that an interrupted step has yet to step
  size_t num_overdue;
  size_t num_in_flight;
  bool all_started;        // if true, every env has been reset
  size_t resets_per_poll;  // how many resets a thread does between polls, if a call has timed that
  shoal_tuner tuner;
  shoal_timestep_arrays held;  // by id: what awaits recv, which has outputs only in a driver
  shoal_sharing sharing;       // if wrappers share statistics
};

// Acquires the lock, sets IEEE's default floating-point mode and steps any overdue envs, if the
// pool is usable. On success, shoal_pool_leave must follow.
shoal_status shoal_pool_enter(shoal_pool* pool, shoal_error* error);
void shoal_pool_leave(shoal_pool* pool);

// Enters for a reset or a restore. If that is of the whole pool, the overdue steps would be wasted,
// so any that have not begun are left, and the caller clears `num_overdue` once it has passed its
// checks.
shoal_status shoal_pool_enter_to_replace(shoal_pool* pool, bool is_whole, shoal_error* error);

// Polls for Ctrl-C between shoal_pool_enter and shoal_pool_leave. See shoal_fair_lock_pause. It
// fails if a signal handler has raised, or has forked and this is the child.
shoal_status shoal_pool_pause(shoal_pool* pool, shoal_pause* pause, shoal_error* error);

// Makes every later call fail, since the backend has lost some envs for good. Returns the status.
shoal_status shoal_pool_break(shoal_pool* pool, const shoal_error* cause);

// Fails unless the pool is open. A signal handler may close it during a call.
shoal_status shoal_pool_check_health(const shoal_pool* pool, shoal_error* error);

// Logs the exceptions of those hosted envs whose results are about to be dropped.
void shoal_pool_log_dropped(shoal_pool* pool, shoal_selection envs);

// Puts some envs in flight.
void shoal_pool_enqueue(shoal_pool* pool, shoal_selection envs, shoal_progress progress);

// Waits until every env in flight has finished, so that no worker uses a workspace. Another call
// may run meanwhile, so it comes before the caller's checks.
shoal_status shoal_pool_settle(shoal_pool* pool, shoal_error* error);

// Adds a reference, which one more call of shoal_pool_destroy releases.
void shoal_pool_retain(shoal_pool* pool);

// Deferring stores an error that could not be raised where it arose, unless one is stored already.
// Taking returns it once. Neither needs the lock.
void shoal_pool_defer(shoal_pool* pool, shoal_status status, const shoal_error* error);
shoal_status shoal_pool_take_deferred(shoal_pool* pool, shoal_error* error);

typedef struct shoal_call_flags {
  bool is_before_recv;  // refuse a send if a recv of batch_size could not follow it
  bool is_lenient;      // an env with a fault keeps its state, and the error is deferred
  bool runs_past_ends;  // with autoreset disabled, an episode that has ended is stepped on
} shoal_call_flags;

// The calls of shoal/pool.h as the bindings make them: with structs of today's size, and for any
// env.
shoal_status shoal_pool_create_ex(const shoal_pool_desc* desc, shoal_pool_setup setup,
                                  shoal_pool** pool, shoal_error* error);
shoal_status shoal_pool_reset_ex(shoal_pool* pool, const shoal_reset_desc* desc,
                                 const shoal_timestep* out, shoal_error* error);
shoal_status shoal_pool_async_reset_ex(shoal_pool* pool, const shoal_reset_desc* desc,
                                       shoal_error* error);
shoal_status shoal_pool_recv_ex(shoal_pool* pool, size_t count, const shoal_timestep* out,
                                shoal_error* error);
shoal_status shoal_pool_step_ex(shoal_call_flags flags, shoal_pool* pool, shoal_array actions,
                                shoal_array env_ids, const shoal_timestep* out, shoal_error* error);
shoal_status shoal_pool_send_ex(shoal_call_flags flags, shoal_pool* pool, shoal_array actions,
                                shoal_array env_ids, shoal_error* error);

// Seeds as a reset would, without resetting. An env that has never been reset counts as finished
// afterwards, so that in next-step mode its first step resets it.
shoal_status shoal_pool_seed(shoal_pool* pool, const shoal_reset_desc* desc, shoal_error* error);

shoal_status shoal_pool_count_in_flight(shoal_pool* pool, size_t* count, shoal_error* error);

// Runs a hosted env's `call` on the listed envs, which must not be in flight.
shoal_status shoal_pool_call(shoal_pool* pool, shoal_array env_ids, shoal_error* error);

// Copies rows of one state column, for renderers. The envs must be reset and not in flight.
shoal_status shoal_pool_read_column(shoal_pool* pool, size_t column, shoal_array env_ids, void* out,
                                    shoal_error* error);

// Overwrites one of the env's own state columns in every env, unchecked. All must be reset and not
// in flight.
shoal_status shoal_pool_write_column(shoal_pool* pool, size_t column, const void* rows,
                                     shoal_error* error);

// Copies one of the batch's fields of named state, for the listed envs. They must not be in flight
// and, for a field of the env's own, must be reset.
shoal_status shoal_pool_get(shoal_pool* pool, const shoal_named_field* field, shoal_array env_ids,
                            void* out, shoal_error* error);

// Gives the listed envs new values, under the same conditions.
shoal_status shoal_pool_set(shoal_pool* pool, const shoal_assignment* assignment,
                            shoal_array env_ids, shoal_error* error);

// Draws a frame of each listed env. They must be reset and not in flight.
shoal_status shoal_pool_render(shoal_pool* pool, shoal_array env_ids, uint8_t* out,
                               shoal_error* error);

// Writes a snapshot of the listed envs, which takes shoal_snapshot_size bytes. None may be in
// flight.
shoal_status shoal_pool_snapshot(shoal_pool* pool, shoal_array env_ids, uint8_t* out,
                                 shoal_error* error);

// Restores the listed envs, from a snapshot of as many or of one, and reports them as a reset does.
shoal_status shoal_pool_restore(shoal_pool* pool, shoal_bytes snapshot, shoal_array env_ids,
                                const shoal_timestep* out, shoal_error* error);

#endif  // SHOAL_ENGINE_POOL_POOL_INTERNAL_H_
