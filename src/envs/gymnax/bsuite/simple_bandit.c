// SimpleBandit: pull one arm, which ends the episode. Each reset shuffles the arms' rewards, which
// are evenly spaced from 0 to 1. Reference: gymnax's SimpleBandit.

#include "envs/gymnax/gymnax.h"

// The ARRAY column has each arm's rank, where 0 pays the least.
typedef struct state {
  float total_regret;
} state;

enum { NUM_ARMS, OPTIMAL_RETURN };

static uint32_t* row_of(const shoal_data* data, int column, size_t row) {
  return (uint32_t*)data->state[column] + row * whole_option(data, NUM_ARMS);
}

static float reward_of(const shoal_data* data, size_t row, int32_t arm) {
  int32_t best = whole_option(data, NUM_ARMS) - 1;
  return best ? (float)row_of(data, ARRAY, row)[arm] / (float)best : 0;
}

static void reset(state* self, shoal_key key, shoal_env_call* call) {
  const shoal_data* data = call->data;
  shoal_key_permutation(key, row_of(data, ARRAY, call->row), row_of(data, WORK, call->row),
                        (uint32_t)whole_option(data, NUM_ARMS));
  self->total_regret = 0;
}

static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {
  (void)key;
  float reward = reward_of(call->data, call->row, *action);
  self->total_regret = self->total_regret + real_param(call, OPTIMAL_RETURN) - reward;
  call->reward = reward;
  call->terminated = true;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  (void)data, (void)first;
  for (size_t i = 0; i < count; i++) ((float*)outputs[0])[i] = 1;
}

#ifndef __CUDACC__
static const shoal_part parts[] = {PART(total_regret), {NULL}};

enum { TOTAL_REGRET, REWARDS };
static const shoal_field fields[] = {
    FIELD(total_regret, SCALAR), {"rewards", SHOAL_FLOAT32, .is_info = true}, {NULL}};

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  if (field != REWARDS) {
    shoal_gymnax_get(data, row, field, value);
    return;
  }
  for (int32_t arm = 0; arm < whole_option(data, NUM_ARMS); arm++) {
    ((float*)value)[arm] = reward_of(data, row, arm);
  }
}

// Draws a bar for each arm's reward.
static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  int32_t count = whole_option(data, NUM_ARMS);
  shoal_gymnax_clear(rgb);
  for (int32_t arm = 0; arm < count; arm++) {
    shoal_gymnax_draw_bar(rgb, arm, count, reward_of(data, row, arm), GREEN);
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  shoal_gymnax_model* model = shoal_gymnax_open(layout, made, error);
  if (!model) return SHOAL_NO_MEMORY;
  int32_t count = (int32_t)options[NUM_ARMS].number;
  shoal_gymnax_shape_array(model, layout, REWARDS, count, 0);
  layout->state[WORK].shape[0] = layout->action.choices = count;
  return SHOAL_OK;
}
#endif

// clang-format off
SHOAL_KEYED_ENV(state, COMMON_MEMBERS,
    .layout.state[ARRAY] = {"ranks", SHOAL_UINT32},
    .layout.state[WORK] = {"sort_keys", SHOAL_UINT32},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {1, 1}, .range = {1, 1}}},
    .layout.action = {"action", SHOAL_INT32},
    .options = {[NUM_ARMS] = SIZE("num_actions", 11, 1, SHOAL_MAX_PERMUTED),
                [OPTIMAL_RETURN] = REAL_PARAM("optimal_return", 1)},
    .observe = observe,
    .get = get,
    .set = shoal_gymnax_set,
    .open = open_model,
    .close = free,
    .step_nanos = 120,
);
// clang-format on
