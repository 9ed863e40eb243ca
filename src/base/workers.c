#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>

#include "base/isa.h"
#include "base/system.h"

enum {
  // How long a thread spins before it sleeps.
  SPIN_NANOS = 100000,  // outlasts the Python or XLA code between two steps of a tight loop

  // How long a thread spins before it starts to call sched_yield. A caller holds out longer,
  // because yielding may cost it a whole time slice while its results are ready.
  WORKER_YIELD_NANOS = 2000,
  CALLER_YIELD_NANOS = 20000,
};

// One worker thread. Its mailbox goes from NULL to a task, to RUNNING, to FINISHED and back to
// NULL. The worker makes the two middle transitions and the caller the others, so no other caller
// can claim the worker in between. A recall takes it from the task straight to FINISHED.
typedef struct worker {
  alignas(SHOAL_CACHE_LINE) _Atomic(shoal_task*) mailbox;
  atomic_bool asleep;              // the worker is blocked on `changed`, or is about to be
  atomic_bool awaited;             // the caller is blocked on `changed` until FINISHED
  atomic_bool in_job;              // the worker is running a background job
  _Atomic(int64_t) last_declined;  // when an offer last found it asleep, by shoal_now()
  atomic_uint missed_tasks;        // consecutive tasks recalled before they started
  pthread_t thread;
  pthread_mutex_t mutex;  // only for waiting on `changed`
  pthread_cond_t changed;
} worker;

// Sentinel values for a mailbox.
static shoal_task sentinels[2];
#define RUNNING (&sentinels[0])
#define FINISHED (&sentinels[1])

static worker workers[SHOAL_MAX_WORKERS];
static atomic_int num_workers;

// Guards the starting of workers, the list of background jobs, and the counts inside each job.
static pthread_mutex_t workers_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t worker_left_job = PTHREAD_COND_INITIALIZER;
static shoal_background_job* jobs;  // the jobs that want more workers, next to be served first
static atomic_int num_jobs;         // the length of that list, readable without the mutex

//------------------------------------------- waiting ---------------------------------------------

static bool has_task(worker* self) {
  shoal_task* task = atomic_load(&self->mailbox);
  return task && task != RUNNING && task != FINISHED;
}

static bool has_work(worker* self) {
  return has_task(self) || atomic_load(&num_jobs) > 0;
}

static bool has_finished(worker* self) {
  return atomic_load(&self->mailbox) == FINISHED;
}

// Spins until `ready`, or returns false after SPIN_NANOS. After `yield_nanos` it also yields.
static inline bool spin_until(bool (*ready)(worker*), worker* self, int64_t yield_nanos) {
  int64_t start = 0;
  while (true) {
    for (int i = 0; i < 64; i++) {
      if (ready(self)) return true;
      shoal_relax();
    }
    int64_t now = shoal_now();
    if (!start) start = now;
    if (now - start > SPIN_NANOS) return false;
    if (now - start > yield_nanos) sched_yield();
  }
}

// Blocks a worker until it is woken or has work. The sleeper sets `asleep` before it checks for
// work, and a waker publishes the work before it checks `asleep`, so no wakeup is lost.
static void sleep_until_woken(worker* self) {
  pthread_mutex_lock(&self->mutex);
  atomic_store(&self->asleep, true);
  while (atomic_load(&self->asleep) && !has_work(self)) {
    pthread_cond_wait(&self->changed, &self->mutex);
  }
  atomic_store(&self->asleep, false);
  pthread_mutex_unlock(&self->mutex);
}

// Signals `changed`. Locking the mutex first ensures that the waiter is either inside
// pthread_cond_wait or has yet to check its condition.
static void notify(worker* self) {
  pthread_mutex_lock(&self->mutex);
  pthread_mutex_unlock(&self->mutex);
  pthread_cond_broadcast(&self->changed);
}

static void wake(worker* self) {
  if (atomic_load(&self->asleep) && atomic_exchange(&self->asleep, false)) notify(self);
}

//-------------------------------------------- tasks ----------------------------------------------

shoal_offer_result shoal_worker_offer(int worker_index, shoal_task* task, bool must_wake) {
  worker* chosen = &workers[worker_index];
  if (atomic_load(&chosen->in_job)) return SHOAL_BUSY;
  if (!must_wake && atomic_load(&chosen->asleep)) {
    // waking is too slow for this task, but if offers come fast the worker can spin for the next
    int64_t now = shoal_now();
    if (now - atomic_exchange(&chosen->last_declined, now) < SPIN_NANOS) wake(chosen);
    return SHOAL_ASLEEP;
  }

  shoal_task* empty = NULL;
  if (!atomic_compare_exchange_strong(&chosen->mailbox, &empty, task)) return SHOAL_BUSY;
  wake(chosen);
  return SHOAL_ACCEPTED;
}

// Counts a task that a worker did not start in time, and migrates a worker that keeps missing them.
// Linux often wakes a worker on its waker's core, and leaves it there for milliseconds while
// another core idles. If no core is idle, migrating does not help, so it backs off exponentially.
// The caller must still own the mailbox: of two migrations at once, one could save the other's
// narrowed affinity mask and restore that for good.
static void note_missed_task(worker* self) {
  unsigned missed = atomic_fetch_add(&self->missed_tasks, 1) + 1;
  if (missed > 1 && (missed & (missed - 1)) == 0) shoal_migrate_thread(self->thread);
}

void shoal_worker_recall(int worker_index, shoal_task* task) {
  worker* chosen = &workers[worker_index];
  if (atomic_compare_exchange_strong(&chosen->mailbox, &task, FINISHED)) {
    note_missed_task(chosen);
  } else if (!spin_until(has_finished, chosen, CALLER_YIELD_NANOS)) {
    pthread_mutex_lock(&chosen->mutex);
    atomic_store(&chosen->awaited, true);
    while (!has_finished(chosen)) pthread_cond_wait(&chosen->changed, &chosen->mutex);
    atomic_store(&chosen->awaited, false);
    pthread_mutex_unlock(&chosen->mutex);
  }
  atomic_store_explicit(&chosen->mailbox, NULL, memory_order_release);
}

// Runs the task in a worker's mailbox, unless there is none or the caller recalls it first.
static void run_task(worker* self) {
  shoal_task* task = atomic_load(&self->mailbox);
  if (!task || task == FINISHED) return;
  if (!atomic_compare_exchange_strong(&self->mailbox, &task, RUNNING)) return;
  atomic_store_explicit(&self->missed_tasks, 0, memory_order_relaxed);
  task->run(task);
  atomic_store(&self->mailbox, FINISHED);
  if (atomic_load(&self->awaited)) notify(self);
}

//--------------------------------------- background jobs -----------------------------------------

// Sets how many more workers a job wants, and unlists it if none. Otherwise the job moves to the
// end of the list, so that pools are served round-robin. The caller holds `workers_mutex`.
static void set_wanted(shoal_background_job* job, int wanted) {
  shoal_background_job** link = &jobs;
  while (*link) {
    if (*link == job) {
      *link = job->next;
    } else {
      link = &(*link)->next;
    }
  }
  job->next = NULL;
  if (wanted > 0) *link = job;

  atomic_fetch_add(&num_jobs, (wanted > 0) - (job->wanted > 0));
  atomic_store(&job->is_listed, wanted > 0);
  job->wanted = wanted;
}

void shoal_background_job_post(shoal_background_job* job, int helpers) {
  int available = shoal_workers_start(helpers);
  pthread_mutex_lock(&workers_mutex);
  if (helpers > job->wanted) set_wanted(job, helpers);
  pthread_mutex_unlock(&workers_mutex);

  // skip workers that are in a job, as they check the list by themselves
  for (int i = 0; i < available && helpers > 0; i++) {
    if (atomic_load(&workers[i].in_job)) continue;
    wake(&workers[i]);
    helpers--;
  }
}

void shoal_background_job_withdraw(shoal_background_job* job) {
  pthread_mutex_lock(&workers_mutex);
  set_wanted(job, 0);
  while (job->working > 0) {
    pthread_cond_wait(&worker_left_job, &workers_mutex);
    set_wanted(job, 0);
  }
  pthread_mutex_unlock(&workers_mutex);
}

// Works on the first listed job, if any. A worker that leaves a job unfinished lists it again.
static void run_background_job(worker* self) {
  pthread_mutex_lock(&workers_mutex);
  shoal_background_job* job = jobs;
  if (job) {
    set_wanted(job, job->wanted - 1);
    job->working++;
    atomic_store(&self->in_job, true);
    pthread_mutex_unlock(&workers_mutex);

    // stay until the job runs out of work, or a task or another job is waiting
    bool unfinished = job->work(job);
    while (unfinished && !has_task(self) &&
           atomic_load(&num_jobs) <= atomic_load(&job->is_listed)) {
      unfinished = job->work(job);
    }

    pthread_mutex_lock(&workers_mutex);
    atomic_store(&self->in_job, false);
    if (unfinished) set_wanted(job, job->wanted + 1);
    if (--job->working == 0) pthread_cond_broadcast(&worker_left_job);
  }
  pthread_mutex_unlock(&workers_mutex);
}

//------------------------------------------- threads ---------------------------------------------

static void* worker_main(void* argument) {
  worker* self = argument;
  shoal_float_mode_enter();
  while (true) {
    if (!spin_until(has_work, self, WORKER_YIELD_NANOS)) sleep_until_woken(self);
    run_task(self);
    if (atomic_load(&num_jobs) > 0) run_background_job(self);
  }
  return NULL;
}

static bool start_worker(worker* self) {
  atomic_store(&self->mailbox, NULL);
  atomic_store(&self->asleep, false);
  atomic_store(&self->awaited, false);
  atomic_store(&self->in_job, false);
  pthread_mutex_init(&self->mutex, NULL);
  pthread_cond_init(&self->changed, NULL);

  // the thread inherits this mask, which leaves signals such as SIGINT to the program's own threads
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  bool started = pthread_create(&self->thread, NULL, worker_main, self) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (started) pthread_detach(self->thread);
  return started;
}

// Runs in the child of a fork. The workers do not exist there, and may have held the mutex.
static void reset_after_fork(void) {
  pthread_mutex_init(&workers_mutex, NULL);
  pthread_cond_init(&worker_left_job, NULL);
  jobs = NULL;
  atomic_store(&num_jobs, 0);
  atomic_store(&num_workers, 0);
}

__attribute__((constructor)) static void register_fork_handler(void) {
  pthread_atfork(NULL, NULL, reset_after_fork);
}

int shoal_workers_start(int wanted) {
  int count = atomic_load(&num_workers);
  if (count >= wanted) return count;

  int cores = shoal_system_limits().cores;
  if (wanted < cores) wanted = cores;
  pthread_mutex_lock(&workers_mutex);
  count = atomic_load(&num_workers);
  while (count < wanted && count < SHOAL_MAX_WORKERS && start_worker(&workers[count])) count++;
  atomic_store(&num_workers, count);
  pthread_mutex_unlock(&workers_mutex);
  return count;
}
