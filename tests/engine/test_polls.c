// Long calls that poll for an interrupt: every env is stepped once, whatever happens in a poll.

#include "base/interrupts.h"
#include "engine/results.h"
#include "envs/probe.h"

enum { NUM_ENVS = 192, NUM_THREADS = 3 };

static shoal_pool* pool;
static int polls;

// Steps every env, and checks that this is step number `expected` of each.
static shoal_status step_all(double seconds, int32_t expected) {
  probe_action actions[NUM_ENVS];
  for (int i = 0; i < NUM_ENVS; i++) actions[i] = (probe_action){0, seconds};
  results got;
  make_results(&got, pool, NUM_ENVS, false);
  shoal_array array = {actions, SHOAL_FLOAT64, NUM_ENVS};
  shoal_status status = shoal_pool_step(pool, array, (shoal_array){0}, &got.out, NULL);
  for (int i = 0; !status && i < NUM_ENVS; i++) CHECK(got.out.elapsed_step[i] == expected);
  free_results(&got);
  return status;
}

static void reset_all(void) {
  results got;
  make_results(&got, pool, NUM_ENVS, false);
  CHECK_OK(shoal_pool_reset(pool, NULL, &got.out, NULL));
  free_results(&got);
}

static bool go_on(void) {
  polls++;
  return false;
}

static bool stop(void) {
  return true;
}

static void* take_second_step(void* unused) {
  CHECK_OK(step_all(0, 2));
  return unused;
}

static bool wait_for_another_user(void) {
  pthread_join(start_thread(take_second_step, NULL), NULL);
  polls++;
  return false;
}

// Takes the first step of an episode, slowly enough for `check` to run.
static shoal_status step_watched(shoal_interrupt_check* check) {
  reset_all();
  polls = 0;
  shoal_interrupts_watch(check);
  shoal_status status = step_all(0.005, 1);
  shoal_interrupts_watch(NULL);
  return status;
}

int main(void) {
  pool = make_pool((shoal_pool_desc){.env = &probe_env, NUM_ENVS, .num_threads = NUM_THREADS});
  CHECK(step_watched(stop) == SHOAL_TIMEOUT);
  CHECK_OK(step_all(0, 2));

  CHECK_OK(step_watched(go_on));
  CHECK(polls > 0);

  CHECK_OK(step_watched(wait_for_another_user));
  CHECK(polls == 1);
  CHECK_OK(step_all(0, 3));
  shoal_pool_destroy(pool);
  return 0;
}
