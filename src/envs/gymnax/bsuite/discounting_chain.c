// DiscountingChain: the first action picks a chain, which pays once after a delay of its own. One
// chain pays a little more than the rest. Reference: gymnax's DiscountingChain.

#include "envs/gymnax/gymnax.h"

typedef struct state {
  int32_t context;    // the chain, or -1 before the first step
  float best_reward;  // the param optimal_return, as it was at the reset
  float progress;     // the time as a share of the time limit
  uint32_t time;
} state;

enum { NUM_DELAYS = 5 };  // any further chains have the last delay
enum { N_ACTIONS, MAPPING_SEED, OPTIMAL_RETURN, FIRST_DELAY };

// Returns the step on which a chain pays. The options' indices are constants, which a GPU folds.
static uint32_t delay_of(const shoal_env_call* call, int32_t chain) {
  uint32_t delay = 0;
  for (int i = 0; i < NUM_DELAYS; i++) {
    delay = i == within(chain, NUM_DELAYS) ? steps_param(call, FIRST_DELAY + i) : delay;
  }
  return delay;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  (void)key;
  self->context = -1;
  self->best_reward = real_param(call, OPTIMAL_RETURN);
  self->progress = 0;
  self->time = 0;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  if (self->time++ == 0) self->context = *action;
  self->progress = (float)self->time / (float)shoal_time_limit_(call->data, call->row);
  if (self->time != delay_of(call, self->context)) return;

  // mapping_seed is the index of the best chain, and counts from the end if it is negative
  int32_t best = whole_option(call->data, MAPPING_SEED);
  if (best < 0) best += whole_option(call->data, N_ACTIONS);
  call->reward = self->context == best ? self->best_reward : 1;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* rows = (const state*)data->state[0] + first;
  float* obs = (float*)outputs[0];
  for (size_t i = 0; i < count; i++) {
    obs[2 * i] = (float)rows[i].context;
    obs[2 * i + 1] = rows[i].progress;
  }
}

#ifndef __CUDACC__
static const shoal_part parts[] = {
    PART(context), PART(best_reward), PART(progress), PART(time), {NULL}};

static const shoal_field fields[] = {FIELD(context, .is_info = true), {NULL}};

// Draws a bar for each chain. That of the chosen one grows with the time.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  const state* self = (const state*)data->state[0] + row;
  int32_t count = whole_option(data, N_ACTIONS);
  shoal_gymnax_clear(rgb);
  for (int32_t chain = 0; chain < count; chain++) shoal_gymnax_draw_bar(rgb, chain, count, 0, GREY);
  shoal_gymnax_draw_bar(rgb, self->context, count, self->progress, BLUE);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  layout->time_limit_ = 100;
  layout->action.choices = (int32_t)options[N_ACTIONS].number;
  layout->outputs[0].range[1] = options[N_ACTIONS].number;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}, .range = {-1}}},
    .layout.action = {"action", SHOAL_INT32},
    .options = {[N_ACTIONS] = SIZE("n_actions", 5, 1, MAX_COUNT),
                [MAPPING_SEED] = {"mapping_seed", 0, -INT32_MAX, INT32_MAX, .whole = true},
                [OPTIMAL_RETURN] = REAL_PARAM("optimal_return", 1.1),
                [FIRST_DELAY] = STEPS_PARAM("reward_timestep_0", 1, 0),
                STEPS_PARAM("reward_timestep_1", 3, 0),
                STEPS_PARAM("reward_timestep_2", 10, 0),
                STEPS_PARAM("reward_timestep_3", 30, 0),
                STEPS_PARAM("reward_timestep_4", 100, 0)},
    .observe = observe,
    .open = open_model,
    .step_nanos = 15,
);
// clang-format on
