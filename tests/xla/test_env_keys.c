// Many threads open and step one pure env at once, as the devices of a program do.

#include <pthread.h>

#include "check.h"
#include "xla/env_keys.h"

enum { NUM_THREADS = 4, ROWS = 5000, STEPS = 30, COLUMNS = 7, WIDEST = sizeof(shoal_random) };

typedef struct rollout {
  _Alignas(8) uint8_t state[COLUMNS][ROWS * WIDEST];
  float obs[ROWS * 4];
  uint8_t flags[2][ROWS];
} rollout;

static uint32_t keys[ROWS];
static int32_t actions[ROWS];

static void* play(void* context) {
  rollout* own = context;
  shoal_pool_desc desc = {"CartPole-v1", .num_threads = 3, .options = &(shoal_option){"tau", 0.03},
                          .num_options = 1};
  shoal_pure* pure = NULL;
  const char* env_key = NULL;
  CHECK_OK(shoal_env_key_add(&desc, &pure, &env_key, NULL));
  CHECK(pure->batch.descriptor.num_columns == COLUMNS);

  shoal_pure_call call = {ROWS,
                          .keys = keys,
                          1,
                          {(void*[]){own->obs}, own->flags[0], own->flags[1]},
                          {actions, SHOAL_INT32, ROWS}};
  for (size_t i = 0; i < COLUMNS; i++) call.old_state[i] = call.state[i] = own->state[i];
  CHECK_OK(shoal_pure_reset(pure, &call, NULL));
  for (int step = 0; step < STEPS; step++) {
    CHECK_OK(
        shoal_env_key_find((shoal_bytes){(const uint8_t*)env_key, strlen(env_key)}, &pure, NULL));
    CHECK_OK(shoal_pure_step(pure, &call, NULL));
  }
  return NULL;
}

static void test_threads_agree_with_one_alone(void) {
  static rollout rollouts[NUM_THREADS + 1];
  for (uint32_t i = 0; i < ROWS; i++) {
    keys[i] = i;
    actions[i] = i % 3 == 0;
  }
  pthread_t threads[NUM_THREADS];
  for (int i = 0; i < NUM_THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, play, &rollouts[i]));
  for (int i = 0; i < NUM_THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
  play(&rollouts[NUM_THREADS]);
  for (int i = 0; i < NUM_THREADS; i++) {
    CHECK(same_bytes(&rollouts[i], &rollouts[NUM_THREADS], sizeof *rollouts));
  }
}

static void test_malformed_keys_are_refused(void) {
  static const char* const env_keys[] = {
      "",
      ";;;",
      "CartPole-v1",
      "CartPole-v1;=;=;=;=;=;=",
      "Pong-v5;a=0;b=0;c=0;d=0;e=0",
      "CartPole-v1;layout=1;model=0;autoreset=9;limit=-1e99;threads=nan;tau=1,"};
  for (size_t i = 0; i < sizeof env_keys / sizeof *env_keys; i++) {
    shoal_pure* pure = NULL;
    shoal_bytes env_key = {(const uint8_t*)env_keys[i], strlen(env_keys[i])};
    CHECK_FAILS(shoal_env_key_find(env_key, &pure, &error), SHOAL_BAD_STATE, "this program");
  }
}

int main(void) {
  test_threads_agree_with_one_alone();
  test_malformed_keys_are_refused();
  return 0;
}
