// Who waits for whom. The probe's gate holds steps for as long as a test needs, so nothing here
// depends on timing: a wrong wait is a hang.

#include <stdatomic.h>

#include "engine/results.h"
#include "envs/probe.h"

enum { NUM_ENVS = 8 };

static const probe_action held = {0, -1};
static const probe_action quick = {0, 0};

static shoal_pool* make_started(int threads, int patience_ms) {
  shoal_pool* pool = make_pool(
      (shoal_pool_desc){.env = &probe_env, NUM_ENVS, 1, threads, .patience_ms = patience_ms});
  results got;
  make_results(&got, pool, NUM_ENVS, false);
  CHECK_OK(shoal_pool_reset(pool, NULL, &got.out, NULL));
  free_results(&got);
  return pool;
}

static shoal_status send_one(shoal_pool* pool, int32_t env, const probe_action* action) {
  return shoal_pool_send(pool, (shoal_array){action, SHOAL_FLOAT64, 1},
                         (shoal_array){&env, SHOAL_INT32, 1}, NULL);
}

// Returns the env received, or minus the status.
static int receive_one(shoal_pool* pool) {
  results got;
  make_results(&got, pool, 1, false);
  shoal_status status = shoal_pool_recv(pool, 1, &got.out, NULL);
  int outcome = status ? -(int)status : got.out.env_id[0];
  free_results(&got);
  return outcome;
}

static void wait_until_held(int count) {
  while (probe_count_held() != count) sleep_ms(1);
}

static void hold_env(shoal_pool* pool, int32_t env) {
  probe_close_gate(true);
  CHECK_OK(send_one(pool, env, &held));
  wait_until_held(1);
}

static void test_a_slow_env_is_overtaken_and_a_timeout_loses_nothing(void) {
  shoal_pool* pool = make_started(2, 10);
  hold_env(pool, 3);
  CHECK(receive_one(pool) == -SHOAL_TIMEOUT);
  CHECK(shoal_pool_async_reset(pool, NULL, NULL) == SHOAL_TIMEOUT);
  CHECK_OK(send_one(pool, 5, &quick));

  int env = 0;
  while ((env = receive_one(pool)) == -SHOAL_TIMEOUT) continue;
  CHECK(env == 5);
  probe_close_gate(false);
  while ((env = receive_one(pool)) == -SHOAL_TIMEOUT) continue;
  CHECK(env == 3);
  CHECK(receive_one(pool) == -SHOAL_BAD_STATE);
  shoal_pool_destroy(pool);
}

static void* expect_env_5(void* pool) {
  CHECK(receive_one(pool) == 5);
  return NULL;
}

static void test_a_waiting_recv_lets_others_send(void) {
  shoal_pool* pool = make_started(2, 0);
  hold_env(pool, 3);
  pthread_t receiver = start_thread(expect_env_5, pool);
  sleep_ms(10);
  CHECK_OK(send_one(pool, 5, &quick));
  pthread_join(receiver, NULL);
  probe_close_gate(false);
  shoal_pool_destroy(pool);
}

static void test_num_threads_caps_a_pool_and_a_full_queue_blocks_no_other(void) {
  shoal_pool* roomy = make_started(6, 0);
  shoal_pool* capped = make_started(3, 0);
  probe_close_gate(true);
  for (int32_t env = 0; env < NUM_ENVS; env++) CHECK_OK(send_one(capped, env, &held));
  wait_until_held(3);
  sleep_ms(20);
  CHECK(probe_count_held() == 3);

  results got;
  make_results(&got, roomy, NUM_ENVS, false);
  probe_action actions[NUM_ENVS] = {{0}};
  shoal_array array = {actions, SHOAL_FLOAT64, NUM_ENVS};
  CHECK_OK(shoal_pool_step(roomy, array, (shoal_array){0}, &got.out, NULL));
  free_results(&got);

  probe_close_gate(false);
  shoal_pool_destroy(capped);
  shoal_pool_destroy(roomy);
}

static atomic_int cycles;

static void* cycle_until_closed(void* pool) {
  while (true) {
    int env = receive_one(pool);
    if (env < 0 || send_one(pool, env, &(probe_action){0.5, 1e-5}) != SHOAL_OK) return NULL;
    atomic_fetch_add(&cycles, 1);
  }
}

static void test_closing_under_busy_threads(void) {
  for (int round = 0; round < 30; round++) {
    shoal_pool* pool = make_started(1 + round % 4, 0);
    CHECK_OK(shoal_pool_async_reset(pool, NULL, NULL));
    atomic_store(&cycles, 0);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) threads[i] = start_thread(cycle_until_closed, pool);
    while (atomic_load(&cycles) < 200) sleep_ms(1);

    CHECK_OK(shoal_pool_close(pool, NULL));
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    CHECK(receive_one(pool) == -SHOAL_BAD_STATE);
    shoal_pool_destroy(pool);
  }
}

int main(void) {
  test_a_slow_env_is_overtaken_and_a_timeout_loses_nothing();
  test_a_waiting_recv_lets_others_send();
  test_num_threads_caps_a_pool_and_a_full_queue_blocks_no_other();
  test_closing_under_busy_threads();
  return 0;
}
