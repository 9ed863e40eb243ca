// Leduc hold'em. The deck is two each of three ranks. Each player antes 1 and gets a card, and a
// public card is shown between two rounds of betting. Reference: Pgx's leduc_holdem.

#include <string.h>

#include "envs/pgx/turn.h"

enum { NO_ACTION = -1, CALL, RAISE, FOLD, ACTIONS };  // with no raise to meet, a call is a check
enum { PLAYERS = 2, PUBLIC = PLAYERS, DEALT, RANKS = 3, DECK = 2 * RANKS };
enum { ANTE = 1, ROUNDS = 2, MAX_RAISES = 2, MAX_CHIPS = 13 };

// The observation is four one-hot groups: the player's card, the public one, the player's chips in
// the pot, and the other's.
enum {
  PUBLIC_CARD = RANKS,
  OWN_CHIPS = PUBLIC_CARD + RANKS,
  OTHER_CHIPS = OWN_CHIPS + MAX_CHIPS + 1,
  OBS_SIZE = OTHER_CHIPS + MAX_CHIPS + 1,
};
#define OBS_SHAPE OBS_SIZE
#define HAS_DEAL 1
typedef bool obs_value;

typedef struct state {
  pgx_turn turn;
  int32_t first_player;  // of both rounds
  int32_t cards[DEALT];  // ranks: each player's, and the public one
  int32_t last_action;   // in this round
  int32_t chips[PLAYERS];
  int32_t round;  // the number that have ended, by a call or a fold
  int32_t raise_count;
} state;

// Returns the shuffled deck, with two bits for the rank of each card, the top card lowest.
static inline uint32_t draw_deal(shoal_key key) {
  uint32_t bits[DECK];
  shoal_key subkey = shoal_key_child(key, 1);
#pragma GCC unroll 6
  for (uint32_t card = 0; card < DECK; card++) bits[card] = shoal_key_bits(subkey, card);
  uint32_t deck = 0;
#pragma GCC unroll 6
  for (uint32_t card = 0; card < DECK; card++)
    deck |= card / 2 << 2 * shoal_sorted_place_(bits, DECK, card);
  return deck;
}

static void start(state* self, pgx_draws draws) {
  for (int i = 0; i < DEALT; i++) self->cards[i] = (int32_t)(draws.deal >> 2 * i & 3);
  self->first_player = pgx_mover(self->turn);
  self->last_action = NO_ACTION;
  self->chips[0] = self->chips[1] = ANTE;
}

static bool is_legal(const state* self, int32_t action) {
  int32_t legal =
      1 << CALL | (self->raise_count < MAX_RAISES) << RAISE | (self->last_action == RAISE) << FOLD;
  return legal >> action & 1;
}

static int32_t raise_size(const state* self) {
  return self->round ? 4 : 2;
}

// A pair with the public card beats any high card.
static int32_t rank_hand(const state* self, int32_t player) {
  return self->cards[player] + (self->cards[player] == self->cards[PUBLIC] ? RANKS : 0);
}

static void show_down(const state* self, shoal_env_call* call) {
  int32_t lead = rank_hand(self, 1) - rank_hand(self, 0);
  pgx_end_game(call, lead > 0, lead ? self->chips[0] : 0);
}

static void end_round(state* self) {
  self->round++;
  self->raise_count = 0;
  self->last_action = NO_ACTION;
  self->turn.player = (uint8_t)self->first_player;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  int32_t mover = pgx_mover(self->turn);
  if (action == FOLD) {
    pgx_end_game(call, !mover, self->chips[mover]);
    end_round(self);
    return;
  }
  self->chips[mover] = self->chips[!mover] + (action == RAISE) * raise_size(self);
  if (action == CALL && self->last_action != NO_ACTION) {
    if (self->round) show_down(self, call);
    end_round(self);
    return;
  }
  self->raise_count += action == RAISE;
  self->last_action = action;
  pgx_pass_turn(&self->turn);
}

// Returns a player's chips, kept within their group of the observation whatever the state's bytes.
static int32_t chips_of(const state* self, int32_t player) {
  return (uint32_t)self->chips[player] < MAX_CHIPS ? self->chips[player] : MAX_CHIPS;
}

// As in Pgx, the public card shows after exactly one round, even if a fold ended that round.
static void write_obs(const state* self, int32_t player, bool* obs) {
  memset(obs, false, OBS_SIZE);
  obs[self->cards[player] & 3] = true;
  obs[PUBLIC_CARD + (self->cards[PUBLIC] & 3)] = self->round == 1;
  obs[OWN_CHIPS + chips_of(self, player)] = true;
  obs[OTHER_CHIPS + chips_of(self, !player)] = true;
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(first_player, SHOAL_INT32, 1),
                                   PGX_PART(cards, SHOAL_INT32, DEALT),
                                   PGX_PART(last_action, SHOAL_INT32, 1),
                                   PGX_PART(chips, SHOAL_INT32, PLAYERS),
                                   PGX_PART(round, SHOAL_INT32, 1),
                                   PGX_PART(raise_count, SHOAL_INT32, 1),
                                   {NULL}};

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"first_player", SHOAL_INT32, .choices = PLAYERS},
                                     {"cards", SHOAL_INT32, {DEALT}, .choices = RANKS},
                                     {"last_action", SHOAL_INT32, .range = {NO_ACTION, RAISE}},
                                     {"chips", SHOAL_INT32, {PLAYERS}, .range = {ANTE, MAX_CHIPS}},
                                     {"round", SHOAL_INT32, .choices = ROUNDS + 1},
                                     {"raise_count", SHOAL_INT32, .choices = MAX_RAISES + 1},
                                     {NULL}};

static const char* find_fault(const state* self) {
  if (self->cards[0] == self->cards[1] && self->cards[1] == self->cards[PUBLIC]) {
    return "the deck has only two cards of each rank";
  }
  if (self->round >= ROUNDS) return "round is 0 or 1 in a hand that is not over";
  bool is_raised = self->last_action == RAISE;
  if (is_raised != (self->raise_count > 0)) {
    return "raise_count must be above 0 if last_action is 1 (a raise), and otherwise 0";
  }
  int32_t mover = pgx_mover(self->turn);
  if (self->chips[!mover] - self->chips[mover] != is_raised * raise_size(self)) {
    return "the chips must be equal, or after a raise the mover's must be one raise short: 2 in "
           "round 0, and 4 in round 1";
  }
  int32_t earlier = self->chips[!mover] - self->raise_count * raise_size(self);
  if (earlier == ANTE || (self->round && (earlier == 3 || earlier == 5))) return NULL;
  return "without this round's raises, each player's chips must be 1, or in round 1 also 3 or 5";
}

#include "envs/pgx/poker.h"

// The outline needs all of the above.
#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 60);
