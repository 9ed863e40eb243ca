// A parallel loop over a call's rows that Ctrl-C can end.
//
// What an env costs is not known beforehand, so the threads read the clock between blocks of rows.
// Once a poll (base/interrupts.h) is due, they mark the rows that they have not begun as postponed.
// The caller polls while no thread is in any env, and the loop then goes on with those rows. So a
// poll changes no result, and one env's reset or step is never cut short.

#ifndef SHOAL_ENGINE_POOL_LONG_LOOP_H_
#define SHOAL_ENGINE_POOL_LONG_LOOP_H_

#include "base/parallel.h"
#include "engine/pool/pool_internal.h"

typedef struct shoal_long_loop {
  shoal_pool* pool;  // whose lock the caller holds

  // the arguments of shoal_parallel_for
  size_t count;
  size_t group_size;
  double row_nanos;
  int num_threads;
  shoal_range_fn* body;
  void* context;

  double block_rows;  // about how many may run between readings of the clock; at least a group

  // Runs once, under the pool's lock, when every row is done or the loop is abandoned. In that
  // case the pool's `is_postponed` marks every row that was not done.
  void (*conclude)(const struct shoal_long_loop* loop, bool is_complete);

  size_t fewest_rows_per_poll;  // a result: the least work between two polls, or 0 with no poll
} shoal_long_loop;

// Runs the loop, or fails as shoal_pool_pause does. Another call may have run on the pool by then,
// and even have closed it (see base/fair_lock.h), so the caller may only leave the pool.
shoal_status shoal_long_loop_run(shoal_long_loop* loop, shoal_error* error);

#endif  // SHOAL_ENGINE_POOL_LONG_LOOP_H_
