// An online tuner, which finds by trial the thread count that makes a series of short calls
// fastest.
//
// A cost estimate cannot tell. Moving a cache line between two cores takes several times longer on
// some pairs than on others, a virtual machine's pairs change by the second, and the caller's own
// code pays for fetching the results. So the tuner times the whole period from one call to the
// next, and keeps comparing the current thread count with half or twice as many.

#ifndef SHOAL_BASE_TUNER_H_
#define SHOAL_BASE_TUNER_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHOAL_TUNER_SAMPLES = 15 };  // timed calls per trial

// Initialize `threads` to the maximum, and all else to zero.
typedef struct shoal_tuner {
  int threads;                          // the thread count for the next call
  int baseline;                         // the thread count before the current trial
  bool try_more;                        // the candidate has more threads than the baseline
  int calls;                            // the position in the current cycle
  int64_t last_call;                    // the time of the previous call, in nanoseconds
  double baseline_period;               // the baseline's median, in nanoseconds per item
  double periods[SHOAL_TUNER_SAMPLES];  // this trial's samples, sorted
} shoal_tuner;

// Records a call on `count` items that could have used `max_threads` threads, two or more, and
// updates `threads`. `clock` returns nanoseconds.
void shoal_tuner_tick(shoal_tuner* tuner, size_t count, int max_threads, int64_t (*clock)(void));

#endif  // SHOAL_BASE_TUNER_H_
