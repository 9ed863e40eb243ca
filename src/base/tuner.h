// Finds by trial how many threads make a stream of short calls fastest.
//
// A cost estimate cannot tell. Moving a cache line between two cores takes several times longer on
// some pairs than on others, a virtual machine's pairs change by the second, and the caller's own
// code pays for fetching the results. So this times the whole period from one call to the next.

#ifndef SHOAL_BASE_TUNER_H_
#define SHOAL_BASE_TUNER_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHOAL_TUNER_SAMPLES = 15 };

// Start with `threads` at the most there can be, and all else zero.
typedef struct shoal_tuner {
  int threads;    // what the next call should use
  int incumbent;  // what was in use before the current trial
  bool try_more;
  int calls;  // into the current cycle
  int64_t last_call;
  double incumbent_period;
  double periods[SHOAL_TUNER_SAMPLES];
} shoal_tuner;

// Notes a call on `count` items that could have used `max_threads` threads, two or more.
void shoal_tuner_tick(shoal_tuner* tuner, size_t count, int max_threads, int64_t (*clock)(void));

#endif  // SHOAL_BASE_TUNER_H_
