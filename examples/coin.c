// Coin: call the toss of a coin. It keeps a JAX key, and observes the uniform draw of that key.

#include "shoal/plain.h"
#include "shoal/threefry.h"

typedef struct state {
  shoal_key key;
  float obs[1];
} state;

static void seed(const shoal_data* data, size_t row, shoal_seed given) {
  ((state*)data->state[0])[row].key = shoal_key_seeded(given);
}

static void reset(state* self, shoal_env_call* call) {
  (void)call;
  self->obs[0] = shoal_key_uniform(self->key, 0, 0, 1);
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  call->reward = shoal_key_bernoulli(shoal_key_split(&self->key), 0, 0.5F) == *action;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Coin-v0",
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {1}, SHOAL_MEMBER(state, obs)}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .seed = seed,
    .takes_jax_keys = true,
);
// clang-format on
