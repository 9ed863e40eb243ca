// The worker threads that all pools share. They start on first need, spin briefly when idle, then
// sleep. A forked child starts with none.
//
// Workers only ever speed things up: whoever hands out work must be able to do all of it alone.

#ifndef SHOAL_BASE_WORKERS_H_
#define SHOAL_BASE_WORKERS_H_

#include <stdatomic.h>
#include <stdbool.h>

#include "base/isa.h"

enum { SHOAL_MAX_WORKERS = 512 };

// Makes sure of one worker per core and at least `wanted`, as far as the system allows. Returns how
// many there are.
int shoal_workers_start(int wanted);

// A task is urgent work for one worker, whose caller is waiting for it.
typedef struct shoal_task {
  void (*run)(struct shoal_task* task);
} shoal_task;

typedef enum shoal_answer { SHOAL_ACCEPTED, SHOAL_BUSY, SHOAL_ASLEEP } shoal_answer;

// Offers a task to one worker. Waking a sleeper is a system call, so without `must_wake` that is
// done only when offers are coming fast.
shoal_answer shoal_worker_offer(int worker, shoal_task* task, bool must_wake);

// Ends an accepted offer: takes the task back if it has not started, and otherwise waits for it.
void shoal_worker_recall(int worker, shoal_task* task);

// A chore is background work, which workers do piece by piece. Zero it before use.
typedef struct shoal_background_job {
  bool (*work)(
      struct shoal_background_job* chore);  // does one piece; returns false if there was none
  struct shoal_background_job* next;
  int wanted;   // how many more workers should come; it is listed while this is positive
  int working;  // how many are here
  atomic_int is_listed;
} shoal_background_job;

// Calls up to `helpers` workers to the chore. Each stays until `work` returns false.
void shoal_background_job_post(shoal_background_job* chore, int helpers);

// Returns once no worker is in the chore or will come. `work` must return false from now on.
void shoal_background_job_withdraw(shoal_background_job* chore);

#endif  // SHOAL_BASE_WORKERS_H_
