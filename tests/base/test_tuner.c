// The tuner, on a simulated machine with a simulated clock.

#include "base/tuner.h"
#include "check.h"

enum { WORK = 64000, MAX_THREADS = 64, CALLS = 20000 };

static int64_t now;

static int64_t read_clock(void) {
  return now;
}

// Returns the mean time of a call, where each further thread costs `overhead`.
static int64_t simulate(shoal_tuner* tuner, int64_t overhead) {
  int64_t busy = 0;
  for (int call = 0; call < CALLS; call++) {
    CHECK(tuner->threads >= 1 && tuner->threads <= MAX_THREADS);
    int64_t cost = WORK / tuner->threads + overhead * (tuner->threads - 1);
    busy += cost;
    now += cost + (call % 50 == 0 ? 10000000 : 0);  // with pauses, as between rollouts
    shoal_tuner_tick(tuner, 100, MAX_THREADS, read_clock);
  }
  return busy / CALLS;
}

static void check_settles(shoal_tuner* tuner, int64_t overhead, int best_threads) {
  simulate(tuner, overhead);
  int64_t best = WORK / best_threads + overhead * (best_threads - 1);
  CHECK(simulate(tuner, overhead) < best + best / 20);
}

int main(void) {
  shoal_tuner tuner = {.threads = MAX_THREADS};
  check_settles(&tuner, 1000, 8);
  check_settles(&tuner, 64000, 1);
  check_settles(&tuner, 1, MAX_THREADS);
  return 0;
}
