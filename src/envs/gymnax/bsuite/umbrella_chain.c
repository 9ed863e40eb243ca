// UmbrellaChain: the first action takes an umbrella or leaves it, and the last step pays for having
// followed the forecast. The rewards between are random. Reference: gymnax's UmbrellaChain.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t need_umbrella, has_umbrella;
  float time_left;  // as a share of chain_length
  uint32_t time;
  shoal_key noise_key;  // the parent of the key of the observation's random bits
} state;

enum { N_DISTRACTOR, CHAIN_LENGTH };
enum { NUM_FACTS = 3 };  // the elements of an observation before its random bits

static bool toss(shoal_key key, uint32_t child) {
  return shoal_key_bernoulli(shoal_key_child(key, child), 0, 0.5F);
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)call;
  self->need_umbrella = toss(key, 0);
  self->has_umbrella = toss(key, 1);
  self->time_left = 1;
  self->time = 0;
  self->noise_key = key;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  uint32_t length = steps_param(call, CHAIN_LENGTH);
  if (self->time++ == 0) self->has_umbrella = *action;
  self->time_left = 1 - (float)self->time / (float)length;
  self->noise_key = key;
  call->terminated = self->time == length;
  bool wins = call->terminated ? self->has_umbrella == self->need_umbrella : toss(key, 0);
  call->reward = 2 * wins - 1;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  uint32_t num_random = (uint32_t)whole_option(data, N_DISTRACTOR);
  for (size_t i = 0; i < count; i++) {
    const state* self = (const state*)data->state[0] + first + i;
    float* obs = (float*)outputs[0] + i * (NUM_FACTS + num_random);
    obs[0] = (float)self->need_umbrella;
    obs[1] = (float)self->has_umbrella;
    obs[2] = self->time_left;
    if (!num_random) continue;

    // the bits' key is the last child, of a reset's three or of a step's two
    shoal_key key = shoal_key_child(self->noise_key, self->time ? 1 : 2);
    float* bits = obs + NUM_FACTS;
    for (uint32_t b = 0; b < num_random; b++) bits[b] = shoal_key_bernoulli(key, b, 0.5F);
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(need_umbrella), PART(has_umbrella), PART(time_left),
                                   PART(time),          PART(noise_key),    {NULL}};

static const shoal_field fields[] = {
    FIELD(need_umbrella, .choices = 2), FIELD(has_umbrella, .choices = 2), {NULL}};

// Draws bars for the forecast, the umbrella and the time left.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  shoal_gymnax_clear(rgb);
  shoal_gymnax_draw_bar(rgb, 0, NUM_FACTS, (float)self->need_umbrella, GREEN);
  shoal_gymnax_draw_bar(rgb, 1, NUM_FACTS, (float)self->has_umbrella, BLUE);
  shoal_gymnax_draw_bar(rgb, 2, NUM_FACTS, self->time_left, GREY);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  layout->outputs[0].shape[0] = NUM_FACTS + (int32_t)options[N_DISTRACTOR].number;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, .range = {0, 1}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .options = {[N_DISTRACTOR] = SIZE("n_distractor", 0, 0, MAX_COUNT),
                [CHAIN_LENGTH] = STEPS_PARAM("chain_length", 10, 1)},
    .observe = observe,
    .open = open_model,
    .step_nanos = 45,
);
// clang-format on
