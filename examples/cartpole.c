// Shoal's C API, without Python: a fixed linear policy balances 256 CartPoles.

#include <stdio.h>

#include "shoal/pool.h"

enum { NUM_ENVS = 256, NUM_STEPS = 2000 };

static shoal_status play(shoal_pool* pool, shoal_error* error) {
  // the pool writes straight into these
  float obs[NUM_ENVS][4];
  float reward[NUM_ENVS];
  uint8_t terminated[NUM_ENVS];
  uint8_t truncated[NUM_ENVS];
  shoal_timestep out = {.outputs = (void*[]){obs}, terminated, truncated, .reward = reward};

  shoal_reset_desc start = {.seed = &(shoal_seed){42}};
  shoal_status status = shoal_pool_reset(pool, &start, &out, error);
  if (status) return status;

  double total_reward = 0;
  int episodes = 0;
  for (int step = 0; step < NUM_STEPS; step++) {
    // push the way the pole is falling
    int32_t push[NUM_ENVS];
    for (int i = 0; i < NUM_ENVS; i++) {
      push[i] = 0.1 * obs[i][0] + 0.5 * obs[i][1] + 10 * obs[i][2] + 2 * obs[i][3] > 0;
    }

    shoal_array actions = {push, SHOAL_INT32, NUM_ENVS};
    status = shoal_pool_step(pool, actions, (shoal_array){0}, &out, error);
    if (status) return status;
    for (int i = 0; i < NUM_ENVS; i++) {
      total_reward += reward[i];
      episodes += terminated[i] || truncated[i];
    }
  }
  printf("%d episodes, mean return %.1f\n", episodes, total_reward / episodes);
  return SHOAL_OK;
}

int main(void) {
  shoal_pool_desc desc = {.id = "CartPole-v1", .num_envs = NUM_ENVS, .autoreset = SHOAL_SAME_STEP};
  shoal_pool* pool = NULL;
  shoal_error error;
  shoal_status status = shoal_pool_create(&desc, &pool, &error);
  if (!status) status = play(pool, &error);
  shoal_pool_destroy(pool);

  if (status) (void)fprintf(stderr, "error: %s\n", error.message);
  return status ? 1 : 0;
}
