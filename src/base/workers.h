// The process-wide thread pool, which all pools of envs share.
//
// Workers start on first need and never exit. An idle worker spins for 0.1 ms, so that a tight loop
// of steps pays for no wakeups, and then sleeps. A forked child starts with none. They run two
// kinds of work:
//
//   task            Urgent work that a caller offers to one idle worker and then waits for, such as
//                   a share of a parallel loop (parallel.h). There is no queue: each worker has a
//                   mailbox for one task, and the caller recalls a task that has not started.
//   background job  Work that goes on after its caller has returned, such as a pool's queue of
//                   asynchronous steps. Workers serve the jobs round-robin, in small units.
//
// Workers only ever speed things up. They may be busy or fail to start, so whoever hands out work
// must be able to do all of it alone.

#ifndef SHOAL_BASE_WORKERS_H_
#define SHOAL_BASE_WORKERS_H_

#include <stdatomic.h>
#include <stdbool.h>

#include "base/isa.h"

enum { SHOAL_MAX_WORKERS = 512 };

// Returns the number of workers. If there are fewer than `wanted`, it first starts more, up to
// `wanted` or one per core, whichever is greater, as far as the system allows.
int shoal_workers_start(int wanted);

// Urgent work for one worker. Embed it in a struct with the work's arguments.
typedef struct shoal_task {
  void (*run)(struct shoal_task* task);
} shoal_task;

typedef enum shoal_offer_result { SHOAL_ACCEPTED, SHOAL_BUSY, SHOAL_ASLEEP } shoal_offer_result;

// Offers a task to one worker. Waking a thread is a system call, so without `must_wake` a sleeping
// worker declines, and is woken for later offers only if they are coming fast.
shoal_offer_result shoal_worker_offer(int worker, shoal_task* task, bool must_wake);

// Ends an accepted offer: cancels the task if it has not started, and otherwise waits for it.
void shoal_worker_recall(int worker, shoal_task* task);

// Background work, which several workers may do at once. Set `work`, and zero the rest.
typedef struct shoal_background_job {
  // Does one unit of work, or returns false if there was none to do.
  bool (*work)(struct shoal_background_job* job);
  struct shoal_background_job* next;
  int wanted;   // how many more workers should join; the job is listed while this is positive
  int working;  // how many workers are in the job now
  atomic_int is_listed;  // whether `wanted` is positive, readable without the mutex
} shoal_background_job;

// Asks for up to `helpers` workers to join the job. Workers keep calling `work` until it returns
// false.
void shoal_background_job_post(shoal_background_job* job, int helpers);

// Unlists the job, and waits for all workers to leave it. `work` must return false from now on.
void shoal_background_job_withdraw(shoal_background_job* job);

#endif  // SHOAL_BASE_WORKERS_H_
