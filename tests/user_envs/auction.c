// An auction: three players bid at once. Each pays its bid, and the team earns the lot's value.

#include "shoal/plain.h"

enum { PLAYERS = 3 };

typedef struct state {
  double prices[PLAYERS];  // of one unit of a bid
  int32_t lot;
} state;

static void draw_prices(state* self, shoal_env_call* call) {
  for (int i = 0; i < PLAYERS; i++) self->prices[i] = shoal_random_uniform(call->random, 0, 1 + i);
}

static void reset(state* self, shoal_env_call* call) {
  self->lot = 1;
  draw_prices(self, call);
}

static void step(state* self, const int32_t* bids, shoal_env_call* call) {
  for (int i = 0; i < PLAYERS; i++) call->rewards[i] = -self->prices[i] * bids[i];
  call->reward = self->lot++;
  call->terminated = bids[0] == bids[1] && bids[1] == bids[2];
  draw_prices(self, call);
}

#ifndef __CUDACC__
static const char* name_player(const void* model, size_t player) {
  (void)model;
  return (const char*[]){"north", "east", "south"}[player];
}
#endif

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Auction-v0",
    .max_episode_steps = 7,
    .layout.num_players = PLAYERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT64, {PLAYERS}, SHOAL_MEMBER(state, prices)}},
    .layout.action = {"action", SHOAL_INT32, {PLAYERS}, .choices = 3},
    .name_player = name_player,
    .step_nanos = 2000,  // more than it takes, so that threads share a small batch
    .is_portable = true,
);
// clang-format on
