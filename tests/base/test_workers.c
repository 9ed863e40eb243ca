// The workers: a caller that migrates one keeps every other caller away from it meanwhile.

#include <sched.h>

#include "base/workers.h"
#include "check.h"

#ifdef __linux__
static int migrations;

static void do_nothing(shoal_task* task) {
  (void)task;
}

// Takes the place of the C library's function. A second caller that got the worker now could start
// a migration of its own, and would save the narrowed affinity mask as the one to restore.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t* cores) {
  (void)thread, (void)size, (void)cores;
  static shoal_task rival = {do_nothing};
  CHECK(shoal_worker_offer(0, &rival, true) == SHOAL_BUSY);
  migrations++;
  return 0;
}

int main(void) {
  CHECK(shoal_workers_start(1) >= 1);
  shoal_task task = {do_nothing};
  while (migrations < 2) {
    CHECK(shoal_worker_offer(0, &task, true) == SHOAL_ACCEPTED);
    shoal_worker_recall(0, &task);
  }
  return 0;
}
#else
int main(void) {
  return 0;
}
#endif
