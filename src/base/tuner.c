#include "base/tuner.h"

// Each cycle times the current thread count (the baseline), then a candidate with half or twice the
// threads, and runs the rest of its calls on the winner, untimed.
enum {
  WARM_UP_CALLS = 16,  // enough for a worker to wake, and for the state to reach its cache
  TRIAL_CALLS = WARM_UP_CALLS + SHOAL_TUNER_SAMPLES,
  CYCLE_CALLS = 1024,
};

// The speedup that the higher of two thread counts must give to be worth its cores.
#define MARGIN 1.03

// Inserts a period among the first `count`, keeping them sorted.
static void insert(double* periods, int count, double period) {
  for (; count > 0 && periods[count - 1] > period; count--) periods[count] = periods[count - 1];
  periods[count] = period;
}

// Returns the thread count to try next: twice and half the baseline alternately, within bounds.
static int choose_candidate(shoal_tuner* tuner, int max_threads) {
  int threads = tuner->baseline;
  tuner->try_more = threads == 1 || (threads < max_threads && !tuner->try_more);
  if (!tuner->try_more) return (threads + 1) / 2;
  return 2 * threads < max_threads ? 2 * threads : max_threads;
}

void shoal_tuner_tick(shoal_tuner* tuner, size_t count, int max_threads, int64_t (*clock)(void)) {
  int call = tuner->calls;
  tuner->calls = (call + 1) % CYCLE_CALLS;
  if (call >= 2 * TRIAL_CALLS) return;

  int64_t now = clock();
  int sample = call % TRIAL_CALLS - WARM_UP_CALLS;
  if (sample >= 0) insert(tuner->periods, sample, (double)(now - tuner->last_call) / (double)count);
  tuner->last_call = now;

  // the median ignores the pauses between one rollout and the next
  double period = tuner->periods[SHOAL_TUNER_SAMPLES / 2];
  if (call == TRIAL_CALLS - 1) {
    tuner->baseline = tuner->threads < max_threads ? tuner->threads : max_threads;
    tuner->baseline_period = period;
    tuner->threads = choose_candidate(tuner, max_threads);
  } else if (call == 2 * TRIAL_CALLS - 1) {
    double to_beat = tuner->baseline_period * (tuner->try_more ? 1 / MARGIN : MARGIN);
    if (period >= to_beat) tuner->threads = tuner->baseline;
  }
}
