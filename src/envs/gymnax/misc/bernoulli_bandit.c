// BernoulliBandit: find out within an episode which of two arms is the likelier to pay. Reference:
// gymnax's BernoulliBandit.

#include "envs/gymnax/gymnax.h"

enum { NUM_ARMS = 2, OBS_SIZE = 4 };

// The first three members are the observation.
typedef struct state {
  float last_reward;
  float last_arm[NUM_ARMS];  // one-hot
  float clock;
  float reward_probs[NUM_ARMS];
  uint32_t time;
} state;

enum { REWARD_PROB, NORMALIZE_TIME, MIN_LIM, MAX_LIM, T_MAX };

// Notes what the observation shows of a pull, and of the time.
static void show(state* self, int32_t arm, bool has_paid, const shoal_env_call* call) {
  self->last_reward = has_paid;
  for (int32_t i = 0; i < NUM_ARMS; i++) self->last_arm[i] = i == arm ? 1 : 0;
  float low = real_param(call, MIN_LIM);
  float time = (float)self->time;
  float scaled = (real_param(call, MAX_LIM) - low) * time / real_param(call, T_MAX) + low;
  self->clock = flag_param(call, NORMALIZE_TIME) ? scaled : time;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  float chance = real_param(call, REWARD_PROB);
  self->reward_probs[0] = shoal_key_randint(key, 0, 0, NUM_ARMS) ? 1 - chance : chance;
  self->reward_probs[1] = 1 - self->reward_probs[0];
  self->time = 0;
  show(self, 0, false, call);
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  bool pays = shoal_key_bernoulli(key, 0, self->reward_probs[*action]);
  self->time++;
  show(self, *action, pays, call);
  call->reward = pays;
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(last_reward),  PART(last_arm), PART(clock),
                                   PART(reward_probs), PART(time),     {NULL}};

static const shoal_field fields[] = {FIELD(reward_probs, PAIR, .range = {0, 1}), {NULL}};

// Draws a bar for each arm's chance. That of the last pull is green if it paid, and otherwise red.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  uint32_t outcome = self->last_reward > 0 ? GREEN : RED;
  shoal_gymnax_clear(rgb);
  for (int32_t arm = 0; arm < NUM_ARMS; arm++) {
    bool was_pulled = self->time && self->last_arm[arm] > 0;
    shoal_gymnax_draw_bar(rgb, arm, NUM_ARMS, self->reward_probs[arm], was_pulled ? outcome : GREY);
  }
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {LEADING_FLOATS(OBS_SIZE, ANY_FLOAT)},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ARMS},
    .options = {[REWARD_PROB] = REAL_PARAM("reward_prob", 0.1),
                [NORMALIZE_TIME] = FLAG_PARAM("normalize_time", 1),
                [MIN_LIM] = REAL_PARAM("min_lim", -1),
                [MAX_LIM] = REAL_PARAM("max_lim", 1),
                [T_MAX] = REAL_PARAM("t_max", 100)},
    .step_nanos = 30,
);
// clang-format on
