// Blackjack: play one hand against the dealer, from an infinite deck. Reference: Gymnasium's
// BlackjackEnv.

#include "shoal/plain.h"
#include "tabular.h"

typedef struct state {
  uint8_t sum;  // of the player's cards, with each ace as 1
  uint8_t has_ace;
  uint8_t has_hit;  // the player has taken a card, and so has no natural
  uint8_t shown;    // the value of the dealer's face-up card
  uint8_t hidden;   // and of the face-down one
  uint8_t suit;     // of the face-up card; only for rendering
  uint8_t face;     // likewise, if that card is worth 10: jack, queen or king
} state;

static const shoal_part parts[] = {{"sum", SHOAL_UINT8, offsetof(state, sum), 1},
                                   {"has_ace", SHOAL_UINT8, offsetof(state, has_ace), 1},
                                   {"has_hit", SHOAL_UINT8, offsetof(state, has_hit), 1},
                                   {"shown", SHOAL_UINT8, offsetof(state, shown), 1},
                                   {"hidden", SHOAL_UINT8, offsetof(state, hidden), 1},
                                   {"suit", SHOAL_UINT8, offsetof(state, suit), 1},
                                   {"face", SHOAL_UINT8, offsetof(state, face), 1},
                                   {NULL}};

enum { NATURAL, SAB, ENVPOOL };  // the options; SAB selects the rules of Sutton and Barto's book
enum { STICK, HIT, NUM_ACTIONS };
enum { ACE = 1, TEN = 10, DEALER_STICKS = 17, TWENTY_ONE = 21, NUM_TOTALS = 32 };
enum { NUM_RANKS = 13, NUM_SUITS = 4, NUM_FACES = 3 };

static inline uint8_t draw_card(shoal_random* random) {
  int32_t rank = shoal_random_integer(random, 0, NUM_RANKS) + ACE;
  return (uint8_t)(rank < TEN ? rank : TEN);
}

static bool has_usable_ace(int sum, bool has_ace) {
  return has_ace & (sum + TEN <= TWENTY_ONE);
}

// Returns a hand's value, with one ace as 11 if that does not bust it.
static int total(int sum, bool has_ace) {
  return sum + TEN * has_usable_ace(sum, has_ace);
}

static void reset(state* self, shoal_env_call* call) {
  shoal_random random = *call->random;  // a copy can stay in registers
  uint8_t shown = draw_card(&random);
  uint8_t hidden = draw_card(&random);
  uint8_t first = draw_card(&random);
  uint8_t second = draw_card(&random);
  uint8_t suit = (uint8_t)shoal_random_integer(&random, 0, NUM_SUITS);
  uint8_t face = shown == TEN ? (uint8_t)shoal_random_integer(&random, 0, NUM_FACES) : 0;
  *call->random = random;
  *self =
      (state){first + second, (first == ACE) | (second == ACE), false, shown, hidden, suit, face};
}

// Plays out the dealer's hand, and returns the player's reward.
static double play_dealer(const state* self, shoal_env_call* call) {
  int sum = self->shown + self->hidden;
  bool has_ace = (self->shown == ACE) | (self->hidden == ACE);
  bool dealer_has_natural = total(sum, has_ace) == TWENTY_ONE;
  while (total(sum, has_ace) < DEALER_STICKS) {
    uint8_t card = draw_card(call->random);
    sum += card;
    has_ace |= card == ACE;
  }

  int dealer = total(sum, has_ace) * (sum <= TWENTY_ONE);
  int player = total(self->sum, self->has_ace);
  int result = (player > dealer) - (player < dealer);
  if ((player != TWENTY_ONE) | self->has_hit) return result;

  // the player has a natural
  if (shoal_env_option(call, SAB) != 0) return !dealer_has_natural;
  return shoal_env_option(call, NATURAL) != 0 ? 1.5 * result : result;
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  if (*action == STICK) {
    call->reward = play_dealer(self, call);
    call->terminated = true;
    return;
  }
  uint8_t card = draw_card(call->random);
  self->sum += card;
  self->has_ace |= card == ACE;
  self->has_hit = true;
  call->terminated = self->sum > TWENTY_ONE;
  call->reward = -(int)call->terminated;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const state* rows = (const state*)data->state[0] + first;
  bool is_envpool = data->options[ENVPOOL].number != 0;
  for (size_t i = 0; i < count; i++) {
    const state* self = &rows[i];
    uint32_t obs[] = {(uint32_t)total(self->sum, self->has_ace) % NUM_TOTALS,
                      safe_index(self->shown, TEN + 1), has_usable_ace(self->sum, self->has_ace)};
    for (size_t part = 0; part < 3; part++) {
      put_integer(outputs[is_envpool ? 0 : part], is_envpool ? 3 * i + part : i, obs[part],
                  is_envpool);
    }
  }
}

// Replaces Gymnasium's Tuple of three observations by one array, for EnvPool.
static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** made,
                               shoal_error* error) {
  (void)made, (void)error;
  if (options[ENVPOOL].number == 0) return SHOAL_OK;
  layout->outputs[0] = (shoal_field){"obs", SHOAL_INT32, {3}, .range = {0, NUM_TOTALS - 1}};
  layout->outputs[1] = layout->outputs[2] = (shoal_field){NULL};
  return SHOAL_OK;
}

// clang-format off
SHOAL_PLAIN_ENV(state,
    .name = "Blackjack",
    .layout.state[0].parts = parts,
    .layout.outputs = {{"0", SHOAL_INT64, .choices = NUM_TOTALS},
                       {"1", SHOAL_INT64, .choices = TEN + 1},
                       {"2", SHOAL_INT64, .choices = 2}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .options = {[NATURAL] = {"natural", 0, 0, 1, .whole = true},
                [SAB] = {"sab", 1, 0, 1, .whole = true},
                [ENVPOOL] = {"_envpool", 0, 0, 1, .whole = true}},
    .observe = observe,
    .open = open_model,
    .step_nanos = 30,
);
// clang-format on
