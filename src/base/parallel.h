// A parallel for loop with work stealing, on the shared worker threads (workers.h).
//
// The caller estimates what an item costs, and that sets the number of threads and the size of a
// chunk. Each thread gets one contiguous share of the chunks, the same on every call so that its
// rows stay in its core's cache, and steals from the other shares when its own is done. The calling
// thread works too, and can steal everything, so a loop never waits for a busy or sleeping worker
// to start.

#ifndef SHOAL_BASE_PARALLEL_H_
#define SHOAL_BASE_PARALLEL_H_

#include "base/tuner.h"

// A loop's body, which processes the items from `begin` to before `end`. `thread_index` is below
// the loop's `max_threads` and unique among its concurrent calls, so it can index per-thread
// scratch memory. The calling thread has index 0.
typedef void shoal_range_fn(void* context, int thread_index, size_t begin, size_t end);

// Returns how many threads, from 1 to `max_threads`, shoal_parallel_for would ask for.
int shoal_parallel_threads(size_t count, double item_nanos, int max_threads);

// Runs `body` over `count` items, each costing about `item_nanos`, on at most `max_threads`
// threads, and returns when all are done. Work that is cheaper than handing it over stays on the
// calling thread.
//
// `group_size` is 0, or a power of two for a body that works on that many items at once. The body
// then gets whole groups, and many at a time, so that it can regroup when it leaves items out.
void shoal_parallel_for(size_t count, size_t group_size, double item_nanos, int max_threads,
                        shoal_range_fn* body, void* context);

// Adaptive thread counts for a series of similar loops (see tuner.h). shoal_tuned_threads returns
// the `max_threads` to give the next loop; call shoal_tune after that loop. Only short loops are
// tuned, because only there can threads cost more than they gain.
int shoal_tuned_threads(const shoal_tuner* tuner, size_t count, double item_nanos, int max_threads);
void shoal_tune(shoal_tuner* tuner, size_t count, double item_nanos, int max_threads);

#endif  // SHOAL_BASE_PARALLEL_H_
