// A parallel loop in which the caller works too.

#ifndef SHOAL_BASE_PARALLEL_H_
#define SHOAL_BASE_PARALLEL_H_

#include "base/tuner.h"

// Handles items `begin` to `end`. No two calls at once share a seat; the caller's is 0.
typedef void shoal_range_fn(void* context, int seat, size_t begin, size_t end);

// Returns how many threads, from 1 to `max_threads`, shoal_parallel_for would ask for.
int shoal_parallel_threads(size_t count, double item_nanos, int max_threads);

// Covers `count` items, each costing about `item_nanos`, on at most `max_threads` threads. Work
// that is cheaper than handing it over stays on the calling thread.
void shoal_parallel_for(size_t count, double item_nanos, int max_threads, shoal_range_fn* handle,
                        void* context);

// For a stream of like loops: returns the `max_threads` for the next, and takes note once it is
// done. Only short loops are tuned, as only there may threads cost more than they gain.
int shoal_tuned_threads(const shoal_tuner* tuner, size_t count, double item_nanos, int max_threads);
void shoal_tune(shoal_tuner* tuner, size_t count, double item_nanos, int max_threads);

#endif  // SHOAL_BASE_PARALLEL_H_
