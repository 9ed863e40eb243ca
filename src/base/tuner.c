#include "base/tuner.h"

// Each cycle times the incumbent, then a rival with half or twice the threads, and then rests.
enum {
  SETTLING_CALLS = 16,  // enough for a worker to wake, and for the state to reach its cache
  TRIAL_CALLS = SETTLING_CALLS + SHOAL_TUNER_SAMPLES,
  CYCLE_CALLS = 1024,
};

// What more threads must gain to be worth their cores.
#define MARGIN 1.03

// Inserts a period among the first `count`, keeping them sorted.
static void insert(double* periods, int count, double period) {
  for (; count > 0 && periods[count - 1] > period; count--) periods[count] = periods[count - 1];
  periods[count] = period;
}

static int choose_rival(shoal_tuner* tuner, int max_threads) {
  int seats = tuner->incumbent;
  tuner->try_more = seats == 1 || (seats < max_threads && !tuner->try_more);
  if (!tuner->try_more) return (seats + 1) / 2;
  return 2 * seats < max_threads ? 2 * seats : max_threads;
}

void shoal_tuner_tick(shoal_tuner* tuner, size_t count, int max_threads, int64_t (*clock)(void)) {
  int call = tuner->calls;
  tuner->calls = (call + 1) % CYCLE_CALLS;
  if (call >= 2 * TRIAL_CALLS) return;

  int64_t now = clock();
  int sample = call % TRIAL_CALLS - SETTLING_CALLS;
  if (sample >= 0) insert(tuner->periods, sample, (double)(now - tuner->last_call) / (double)count);
  tuner->last_call = now;

  // the median ignores the pauses between one rollout and the next
  double period = tuner->periods[SHOAL_TUNER_SAMPLES / 2];
  if (call == TRIAL_CALLS - 1) {
    tuner->incumbent = tuner->threads < max_threads ? tuner->threads : max_threads;
    tuner->incumbent_period = period;
    tuner->threads = choose_rival(tuner, max_threads);
  } else if (call == 2 * TRIAL_CALLS - 1) {
    double to_beat = tuner->incumbent_period * (tuner->try_more ? 1 / MARGIN : MARGIN);
    if (period >= to_beat) tuner->threads = tuner->incumbent;
  }
}
