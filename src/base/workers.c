#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>

#include "base/isa.h"
#include "base/system.h"

enum {
  SPIN_NANOS = 100000,  // outlasts the Python or XLA code between two steps of a tight loop

  // How soon a spinner starts to offer its core to other threads. For a caller that is risky, as
  // it may lose a whole time slice with the results ready.
  WORKER_YIELD_NANOS = 2000,
  CALLER_YIELD_NANOS = 20000,
};

// A mailbox goes from NULL to a task, to RUNNING, to FINISHED and back to NULL. The worker makes
// the two middle moves and the caller the others, so the caller owns the worker throughout.
typedef struct worker {
  alignas(SHOAL_CACHE_LINE) _Atomic(shoal_task*) mailbox;
  atomic_bool asleep;
  atomic_bool awaited;  // the caller sleeps until FINISHED
  atomic_bool in_chore;
  _Atomic(int64_t) last_spared;  // when an offer last left it asleep
  atomic_uint missed_tasks;      // how many in a row were taken back
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
} worker;

static shoal_task markers[2];
#define RUNNING (&markers[0])
#define FINISHED (&markers[1])

static worker workers[SHOAL_MAX_WORKERS];
static atomic_int num_workers;

// `crew` guards the starting of workers, the list of chores, and the counts inside each chore.
static pthread_mutex_t crew = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t chore_left = PTHREAD_COND_INITIALIZER;
static shoal_background_job* chores;
static atomic_int num_chores;

//------------------------------------------- waiting ---------------------------------------------

static bool has_task(worker* self) {
  shoal_task* task = atomic_load(&self->mailbox);
  return task && task != RUNNING && task != FINISHED;
}

static bool has_work(worker* self) {
  return has_task(self) || atomic_load(&num_chores) > 0;
}

static bool has_finished(worker* self) {
  return atomic_load(&self->mailbox) == FINISHED;
}

// Spins until `ready`, and returns false if it is time to sleep instead.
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

// Sleeper and waker each write their own flag before they read the other's, so no wake is lost.
static void sleep_until_woken(worker* self) {
  pthread_mutex_lock(&self->mutex);
  atomic_store(&self->asleep, true);
  while (atomic_load(&self->asleep) && !has_work(self)) {
    pthread_cond_wait(&self->changed, &self->mutex);
  }
  atomic_store(&self->asleep, false);
  pthread_mutex_unlock(&self->mutex);
}

// Passing through the mutex means that the sleeper is either in its wait or has yet to check.
static void notify(worker* self) {
  pthread_mutex_lock(&self->mutex);
  pthread_mutex_unlock(&self->mutex);
  pthread_cond_broadcast(&self->changed);
}

static void wake(worker* self) {
  if (atomic_load(&self->asleep) && atomic_exchange(&self->asleep, false)) notify(self);
}

//-------------------------------------------- tasks ----------------------------------------------

shoal_answer shoal_worker_offer(int worker_index, shoal_task* task, bool must_wake) {
  worker* chosen = &workers[worker_index];
  if (atomic_load(&chosen->in_chore)) return SHOAL_BUSY;
  if (!must_wake && atomic_load(&chosen->asleep)) {
    // it would come too late for this task, but may be spinning in time for the next
    int64_t now = shoal_now();
    if (now - atomic_exchange(&chosen->last_spared, now) < SPIN_NANOS) wake(chosen);
    return SHOAL_ASLEEP;
  }

  shoal_task* empty = NULL;
  if (!atomic_compare_exchange_strong(&chosen->mailbox, &empty, task)) return SHOAL_BUSY;
  wake(chosen);
  return SHOAL_ACCEPTED;
}

// Linux often wakes a worker on its waker's core, and leaves it there for milliseconds while
// another core idles. If no core is idle, moving does not help, so it is tried less and less often.
static void note_missed_task(worker* self) {
  unsigned missed = atomic_fetch_add(&self->missed_tasks, 1) + 1;
  if (missed > 1 && (missed & (missed - 1)) == 0) shoal_move_elsewhere(self->thread);
}

void shoal_worker_recall(int worker_index, shoal_task* task) {
  worker* chosen = &workers[worker_index];
  if (atomic_compare_exchange_strong(&chosen->mailbox, &task, NULL)) {
    note_missed_task(chosen);
    return;
  }

  if (!spin_until(has_finished, chosen, CALLER_YIELD_NANOS)) {
    pthread_mutex_lock(&chosen->mutex);
    atomic_store(&chosen->awaited, true);
    while (!has_finished(chosen)) pthread_cond_wait(&chosen->changed, &chosen->mutex);
    atomic_store(&chosen->awaited, false);
    pthread_mutex_unlock(&chosen->mutex);
  }
  atomic_store_explicit(&chosen->mailbox, NULL, memory_order_release);
}

static void run_task(worker* self) {
  shoal_task* task = atomic_load(&self->mailbox);
  if (!task || task == FINISHED) return;
  if (!atomic_compare_exchange_strong(&self->mailbox, &task, RUNNING)) return;
  atomic_store_explicit(&self->missed_tasks, 0, memory_order_relaxed);
  task->run(task);
  atomic_store(&self->mailbox, FINISHED);
  if (atomic_load(&self->awaited)) notify(self);
}

//------------------------------------------- chores ----------------------------------------------

// Sets how many workers a chore wants. It moves to the end of the list, so that pools alternate.
static void set_wanted(shoal_background_job* chore, int wanted) {
  shoal_background_job** link = &chores;
  while (*link) {
    if (*link == chore) {
      *link = chore->next;
    } else {
      link = &(*link)->next;
    }
  }
  chore->next = NULL;
  if (wanted > 0) *link = chore;

  atomic_fetch_add(&num_chores, (wanted > 0) - (chore->wanted > 0));
  atomic_store(&chore->is_listed, wanted > 0);
  chore->wanted = wanted;
}

void shoal_background_job_post(shoal_background_job* chore, int helpers) {
  int available = shoal_workers_start(helpers);
  pthread_mutex_lock(&crew);
  if (helpers > chore->wanted) set_wanted(chore, helpers);
  pthread_mutex_unlock(&crew);

  // a worker that is in a chore will look at the list by itself
  for (int i = 0; i < available && helpers > 0; i++) {
    if (atomic_load(&workers[i].in_chore)) continue;
    wake(&workers[i]);
    helpers--;
  }
}

void shoal_background_job_withdraw(shoal_background_job* chore) {
  pthread_mutex_lock(&crew);
  set_wanted(chore, 0);
  while (chore->working > 0) {
    pthread_cond_wait(&chore_left, &crew);
    set_wanted(chore, 0);
  }
  pthread_mutex_unlock(&crew);
}

static void do_chore(worker* self) {
  pthread_mutex_lock(&crew);
  shoal_background_job* chore = chores;
  if (chore) {
    set_wanted(chore, chore->wanted - 1);
    chore->working++;
    atomic_store(&self->in_chore, true);
    pthread_mutex_unlock(&crew);

    // stay until it is done, or a task or another pool's chore is waiting
    bool unfinished = chore->work(chore);
    while (unfinished && !has_task(self) &&
           atomic_load(&num_chores) <= atomic_load(&chore->is_listed)) {
      unfinished = chore->work(chore);
    }

    pthread_mutex_lock(&crew);
    atomic_store(&self->in_chore, false);
    if (unfinished) set_wanted(chore, chore->wanted + 1);
    if (--chore->working == 0) pthread_cond_broadcast(&chore_left);
  }
  pthread_mutex_unlock(&crew);
}

//------------------------------------------- threads ---------------------------------------------

static void* worker_main(void* argument) {
  worker* self = argument;
  shoal_float_mode_enter();
  while (true) {
    if (!spin_until(has_work, self, WORKER_YIELD_NANOS)) sleep_until_woken(self);
    run_task(self);
    if (atomic_load(&num_chores) > 0) do_chore(self);
  }
  return NULL;
}

static bool start_worker(worker* self) {
  atomic_store(&self->mailbox, NULL);
  atomic_store(&self->asleep, false);
  atomic_store(&self->awaited, false);
  atomic_store(&self->in_chore, false);
  pthread_mutex_init(&self->mutex, NULL);
  pthread_cond_init(&self->changed, NULL);

  // the thread inherits a mask that leaves signals such as Ctrl-C to the program's own threads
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

// Threads do not survive a fork, and whatever they held must count as free again.
static void forget_workers(void) {
  pthread_mutex_init(&crew, NULL);
  pthread_cond_init(&chore_left, NULL);
  chores = NULL;
  atomic_store(&num_chores, 0);
  atomic_store(&num_workers, 0);
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, forget_workers);
}

int shoal_workers_start(int wanted) {
  int count = atomic_load(&num_workers);
  if (count >= wanted) return count;

  int cores = shoal_system_limits().cores;
  if (wanted < cores) wanted = cores;
  pthread_mutex_lock(&crew);
  count = atomic_load(&num_workers);
  while (count < wanted && count < SHOAL_MAX_WORKERS && start_worker(&workers[count])) count++;
  atomic_store(&num_workers, count);
  pthread_mutex_unlock(&crew);
  return count;
}
