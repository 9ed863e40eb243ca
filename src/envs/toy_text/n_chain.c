// NChain: walk along a chain to a large reward, or return to its start for a small one. An action
// slips, and has the other's effect, with probability 0.2. Reference: EnvPool's NChain-v0.

#include "shoal/plain.h"
#include "tabular.h"
#include "twister_column.h"

typedef struct state {
  uint32_t link;   // the position in the chain
  uint32_t slips;  // whether each coming step slips, lowest bit first, below a sentinel 1
} state;

static const shoal_part parts[] = {{"link", SHOAL_UINT32, offsetof(state, link), 1},
                                   {"slips", SHOAL_UINT32, offsetof(state, slips), 1},
                                   {NULL}};

enum { ENVPOOL };
enum { FORWARD, BACK, NUM_ACTIONS };
enum { NUM_LINKS = 5, SMALL_REWARD = 2, LARGE_REWARD = 10, SLIPS_AHEAD = 31 };

static const double slip_chance = 0.2;

// Draws from U(0, 1) as libstdc++'s uniform_real_distribution does: from two words, the low one
// first.
static double draw_unit(shoal_twister* twister) {
  double low = shoal_twister_bits(twister);
  return (low + shoal_twister_bits(twister) * 0x1p32) * 0x1p-64;
}

// Draws the slips of the next SLIPS_AHEAD steps at once. A batch's twisters do not fit in the
// cache, so each should be read seldom.
static uint32_t draw_slips(shoal_twister* twister) {
  uint32_t slips = 1U << SLIPS_AHEAD;
  for (int i = 0; i < SLIPS_AHEAD; i++) slips |= (uint32_t)(draw_unit(twister) < slip_chance) << i;
  return slips;
}

// Seeds the twister, and discards the slips that were drawn from its old state.
static void reseed(const shoal_data* data, size_t row, shoal_seed seed) {
  seed_twister(data, row, seed);
  ((state*)data->state[0])[row].slips = 0;
}

static void reset(state* self, shoal_env_call* call) {
  (void)call;
  self->link = 0;
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  if (self->slips <= 1) self->slips = draw_slips(twister_of(call->data, call->row));
  uint32_t advances = (*action == FORWARD) ^ (self->slips & 1);
  self->slips >>= 1;

  // branchless, as a branch on the action would mispredict
  uint32_t is_at_end = self->link >= NUM_LINKS - 1;
  self->link = (self->link + 1 - is_at_end) & -advances;
  call->reward = SMALL_REWARD * (1 - advances) + LARGE_REWARD * (advances & is_at_end);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    put_integer(outputs[0], i, safe_index(rows[i].link, NUM_LINKS), is_envpool);
  }
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  if (options[ENVPOOL].number != 0) use_32bit_outputs(layout);
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "NChain",
    .layout.state[0].parts = parts,
    .layout.state[1] = TWISTER_COLUMN,
    .layout.outputs = {{"obs", SHOAL_INT64, .choices = NUM_LINKS}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true}},
    .observe = observe,
    .open = open_model,
    .seed = reseed,
    .step_nanos = 10,
);
// clang-format on
