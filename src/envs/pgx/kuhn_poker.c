// Kuhn poker. Each player antes 1, gets one of three cards, and may bet 1 more. After a bet, to bet
// is to call and to pass is to fold. Reference: Pgx's kuhn_poker.

#include <string.h>

#include "envs/pgx/turn.h"

enum { NO_ACTION = -1, BET, PASS, ACTIONS };
enum { PLAYERS = 2, RANKS = 3 };

// The observation is three one-hot groups: the player's card, its bet, and the other's bet.
enum { OWN_BET = RANKS, OTHER_BET = OWN_BET + 2, OBS_SIZE = OTHER_BET + 2 };
#define OBS_SHAPE OBS_SIZE
#define HAS_DEAL 1
typedef bool obs_value;

typedef struct state {
  pgx_turn turn;
  int32_t cards[PLAYERS];
  int32_t last_action;
  int32_t pot[PLAYERS];  // what each has bet, without the ante
} state;

static inline uint32_t draw_deal(shoal_key key) {
  return (uint32_t)shoal_key_randint(key, 0, 0, RANKS * (RANKS - 1));
}

static void start(state* self, pgx_draws draws) {
  static const int32_t deals[][PLAYERS] = {{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
  memcpy(self->cards, deals[draws.deal], sizeof *deals);
  self->last_action = NO_ACTION;
}

static bool is_legal(const state* self, int32_t action) {
  (void)self, (void)action;
  return true;
}

// Two equal actions in a row lead to a showdown, and a pass after a bet is a fold.
static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  int32_t mover = pgx_mover(self->turn);
  self->pot[mover] = action == BET;
  bool is_showdown = action == self->last_action;
  int32_t winner = is_showdown ? self->cards[1] > self->cards[0] : !mover;
  pgx_end_game_if(is_showdown | (self->last_action == BET), call, winner,
                  1 + (is_showdown & (action == BET)));
  self->last_action = action;
  pgx_pass_turn(&self->turn);
}

static void write_obs(const state* self, int32_t player, bool* obs) {
  memset(obs, false, OBS_SIZE);
  obs[self->cards[player] & 3] = true;
  obs[OWN_BET + (self->pot[player] & 1)] = true;
  obs[OTHER_BET + (self->pot[!player] & 1)] = true;
}

//------------------------------------------ named state ------------------------------------------

static const shoal_part parts[] = {PGX_TURN_PARTS,
                                   PGX_PART(cards, SHOAL_INT32, PLAYERS),
                                   PGX_PART(last_action, SHOAL_INT32, 1),
                                   PGX_PART(pot, SHOAL_INT32, PLAYERS),
                                   {NULL}};

static const shoal_field fields[] = {PGX_TURN_FIELDS,
                                     {"cards", SHOAL_INT32, {PLAYERS}, .choices = RANKS},
                                     {"last_action", SHOAL_INT32, .range = {NO_ACTION, PASS}},
                                     {"pot", SHOAL_INT32, {PLAYERS}, .choices = 2},
                                     {NULL}};

static const char* find_fault(const state* self) {
  int32_t mover = pgx_mover(self->turn);
  if (self->cards[0] == self->cards[1]) return "both players have the same card";
  if (self->pot[mover]) return "the player to move cannot have bet yet, so its pot must be 0";
  if (self->pot[!mover] == (self->last_action == BET)) return NULL;
  return "the pot of the player who waits must be 1 if last_action is 0 (a bet), and otherwise 0";
}

#include "envs/pgx/poker.h"

// The outline needs all of the above.
#include "envs/pgx/outline.h"

PGX_ENV(.check_set = check_set, .step_nanos = 60);
