// GaussianBandit: choose between an arm that pays nothing and a noisy one, whose mean each reset
// draws. Reference: gymnax's GaussianBandit.

#include "envs/gymnax/gymnax.h"

enum { SAFE_ARM, NOISY_ARM, NUM_ARMS };
enum { OBS_SIZE = 4 };

// The first three members are the observation.
typedef struct state {
  float last_reward;
  float last_arm[NUM_ARMS];  // one-hot
  float clock;
  float mu;  // the noisy arm's mean
  uint32_t time;
} state;

enum { MEAN_MU, SIGMA_P, SIGMA_L, NORMALIZE_TIME };

// Notes what the observation shows of a pull, and of the time.
static void show(state* self, int32_t arm, float reward, const shoal_env_call* call) {
  self->last_reward = reward;
  for (int32_t i = 0; i < NUM_ARMS; i++) self->last_arm[i] = i == arm ? 1 : 0;
  self->clock = clock_of(self->time, flag_param(call, NORMALIZE_TIME));
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  self->mu = real_param(call, MEAN_MU) + shoal_key_normal(key, 0) * real_param(call, SIGMA_P);
  self->time = 0;
  show(self, SAFE_ARM, 0, call);
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  float spread = real_param(call, SIGMA_L);
  float reward = *action == NOISY_ARM ? self->mu + shoal_key_normal(key, 0) * spread : 0;
  self->time++;
  show(self, *action, reward, call);
  call->reward = reward;
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(last_reward), PART(last_arm), PART(clock),
                                   PART(mu),          PART(time),     {NULL}};

static const shoal_field fields[] = {FIELD(mu, SCALAR), {NULL}};

// Draws a bar for each arm's mean, from -4 to 4. That of the last pull is blue.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  shoal_gymnax_clear(rgb);
  for (int32_t arm = 0; arm < NUM_ARMS; arm++) {
    uint32_t colour = self->time && self->last_arm[arm] > 0 ? BLUE : GREY;
    shoal_gymnax_draw_bar(rgb, arm, NUM_ARMS, arm == NOISY_ARM ? self->mu / 4 : 0, colour);
  }
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {LEADING_FLOATS(OBS_SIZE, ANY_FLOAT)},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ARMS},
    .options = {[MEAN_MU] = REAL_PARAM("mean_mu", -1),
                [SIGMA_P] = REAL_PARAM("sigma_p", 1),
                [SIGMA_L] = REAL_PARAM("sigma_l", 0.1),
                [NORMALIZE_TIME] = FLAG_PARAM("normalize_time", 1)},
    .step_nanos = 50,
);
// clang-format on
