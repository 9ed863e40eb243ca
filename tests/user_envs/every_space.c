// An env with every kind of space. It observes its last action, and draws from its generator.

#include "shoal/normal.h"
#include "shoal/plain.h"

typedef struct state {
  double normal;
  double push[2];
  int64_t move;
  int32_t gears[2];
  int32_t deck[7];
  int32_t die;
  int8_t keys[3];
  uint8_t word[13];
} state;

static void draw(state* self, shoal_env_call* call) {
  self->die = shoal_random_integer(call->random, -3, (int32_t)shoal_env_option(call, 0));
  self->normal = shoal_random_normal(call->random);
  for (int i = 0; i < 7; i++) self->deck[i] = i;
  shoal_random_shuffle(call->random, self->deck, 7, sizeof *self->deck);
  for (int i = 0; i < 13; i++) self->word[i] = i < 2 * self->deck[0] ? (uint8_t)('a' + i) : 0;
}

static void reset(state* self, shoal_env_call* call) {
  draw(self, call);
}

static void step(state* self, const double* action, shoal_env_call* call) {
  self->move = (int64_t)action[0];
  for (int i = 0; i < 2; i++) self->gears[i] = (int32_t)action[1 + i];
  for (int i = 0; i < 3; i++) self->keys[i] = (int8_t)action[3 + i];
  for (int i = 0; i < 2; i++) self->push[i] = action[6 + i];
  draw(self, call);
  call->reward = self->normal;
  call->terminated = self->deck[1] == 0;
}

#ifndef __CUDACC__
static const int32_t gears[] = {2, 5};
#endif

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "tests/EverySpace-v2",
    .layout.outputs = {
        {"echo/move", SHOAL_INT64, .choices = 3, SHOAL_MEMBER(state, move)},
        {"echo/pad/0", SHOAL_INT32, {2}, .each_choices = gears, SHOAL_MEMBER(state, gears)},
        {"echo/pad/1", SHOAL_INT8, {3}, .is_binary = true, SHOAL_MEMBER(state, keys)},
        {"echo/push", SHOAL_FLOAT64, {2}, .range = {-2, 2}, SHOAL_MEMBER(state, push)},
        {"deck", SHOAL_INT32, {7}, .choices = 7, SHOAL_MEMBER(state, deck)},
        {"word", SHOAL_UINT8, {13}, .is_text = true, SHOAL_MEMBER(state, word)},
        {"die", SHOAL_INT32, .is_info = true, SHOAL_MEMBER(state, die)},
        {"normal", SHOAL_FLOAT64, .is_info = true, SHOAL_MEMBER(state, normal)},
        {"said", SHOAL_UINT8, {13}, .is_text = true, .is_info = true, SHOAL_MEMBER(state, word)}},
    .layout.actions = {
        {"move", SHOAL_INT32, .choices = 3},
        {"pad/0", SHOAL_INT32, {2}, .each_choices = gears},
        {"pad/1", SHOAL_INT32, {3}, .is_binary = true},
        {"push", SHOAL_FLOAT32, {2}, .range = {-2, 2}}},
    .options = {{"die_end", 4, -2, INT32_MAX, .whole = true}},
    .step_nanos = 100,
    .is_portable = true,
);
// clang-format on
