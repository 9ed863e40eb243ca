// Wrappers under the sanitizers: threads change no result, and recv can share statistics while
// workers step other envs. The Python tests compare the results with Gymnasium's.

#include "engine/results.h"
#include "engine/stacks.h"

enum { NUM_ENVS = 2600, STEPS = 12 };

static uint8_t actions[NUM_ENVS];

static shoal_pool* start_pool(size_t stack, shoal_autoreset mode, int threads, size_t batch_size) {
  shoal_pool_desc desc = wrapped_desc(stack);
  desc.num_envs = NUM_ENVS;
  desc.batch_size = (int64_t)batch_size;
  desc.num_threads = threads;
  desc.max_episode_steps = 9;
  desc.autoreset = mode;
  shoal_pool* pool = make_pool(desc);
  CHECK_OK(shoal_pool_async_reset(pool, &(shoal_reset_desc){.seed = &(shoal_seed){1}}, NULL));
  return pool;
}

static void test_threads_change_nothing(size_t stack, shoal_autoreset mode, bool narrow) {
  shoal_pool* pools[] = {start_pool(stack, mode, 1, 0), start_pool(stack, mode, 3, 0)};
  results got[2];
  for (size_t i = 0; i < 2; i++) {
    make_results(&got[i], pools[i], NUM_ENVS, narrow);
    CHECK_OK(shoal_pool_recv(pools[i], 0, &got[i].out, NULL));
  }
  shoal_array all = {actions, SHOAL_UINT8, NUM_ENVS};
  for (int step = 0; step < STEPS; step++) {
    CHECK_OK(shoal_pool_step(pools[0], all, (shoal_array){0}, &got[0].out, NULL));
    if (step % 2) {
      CHECK_OK(shoal_pool_step(pools[1], all, (shoal_array){0}, &got[1].out, NULL));
    } else {
      CHECK_OK(shoal_pool_send(pools[1], all, (shoal_array){0}, NULL));
      CHECK_OK(shoal_pool_recv(pools[1], 0, &got[1].out, NULL));
    }
    for (size_t row = 0; row < NUM_ENVS; row++) CHECK(same_row(&got[0], row, &got[1], row));
  }
  for (size_t i = 0; i < 2; i++) {
    free_results(&got[i]);
    shoal_pool_destroy(pools[i]);
  }
}

// Every env that is received is one sample. Params may be set meanwhile.
static void test_samples_are_counted_once(shoal_autoreset mode) {
  enum { BATCH = 700, ROUNDS = 40 };
  shoal_pool* pool = start_pool(0, mode, 3, BATCH);
  results got;
  make_results(&got, pool, BATCH, false);
  shoal_array ids = {got.out.env_id, SHOAL_INT32, BATCH};
  static double values[BATCH];
  shoal_assignment gravity = {
      1, {shoal_field_find(&pool->batch, "gravity", NULL)}, {{values, SHOAL_FLOAT64, BATCH}}};
  for (int round = 1; round <= ROUNDS; round++) {
    CHECK_OK(shoal_pool_recv(pool, 0, &got.out, NULL));
    const shoal_named_field* count = shoal_field_find(&pool->batch, "obs_rms/count", NULL);
    CHECK_OK(shoal_pool_get(pool, count, ids, values, NULL));
    CHECK(floor(values[0]) == round * BATCH);
    if (round % 8 == 0) CHECK_OK(shoal_pool_set(pool, &gravity, ids, NULL));
    CHECK_OK(shoal_pool_send(pool, (shoal_array){actions, SHOAL_UINT8, BATCH}, ids, NULL));
  }
  free_results(&got);
  shoal_pool_destroy(pool);
}

int main(void) {
  shoal_random random = shoal_random_seeded((shoal_seed){0});
  for (size_t i = 0; i < NUM_ENVS; i++) actions[i] = (uint8_t)draw_below(&random, 2);
  for (shoal_autoreset mode = SHOAL_NEXT_STEP; mode <= SHOAL_SAME_STEP; mode++) {
    for (size_t stack = 0; stack < NUM_STACKS; stack++) {
      test_threads_change_nothing(stack, mode, (stack + mode) % 2);
    }
    test_samples_are_counted_once(mode);
  }
  return 0;
}
