// Whose turn it is in a game of Pgx's, and how a move ends the game.
//
// A player is a seat, 0 or 1, and the index of a reward. A colour is a side of the board, and
// colour 0 moves first. A reset draws which player has which colour.

#ifndef SHOAL_ENVS_PGX_TURN_H_
#define SHOAL_ENVS_PGX_TURN_H_

#include "shoal/plain.h"
#include "shoal/threefry.h"

// The member `turn` of every game's state.
typedef struct pgx_turn {
  uint8_t player;  // read it with pgx_mover, as state may be any bytes
  uint8_t is_over;
} pgx_turn;

static inline int32_t pgx_mover(pgx_turn turn) {
  return turn.player & 1;
}

// What a game's `start` is given, besides the player who moves first.
typedef struct pgx_draws {
  shoal_key key;  // of Pgx's `init`
  uint32_t deal;  // what the game's `draw_deal` returned, if it has one
} pgx_draws;

static inline void pgx_pass_turn(pgx_turn* turn) {
  turn->player = !pgx_mover(*turn);
}

// Returns a player's colour, given that of the player to move.
static inline int32_t pgx_colour_of(pgx_turn turn, int32_t colour_to_move, int32_t player) {
  return (colour_to_move ^ pgx_mover(turn) ^ player) & 1;
}

// Ends a game of two if `ends`, and then `player` wins `stake` from the other. A draw has a stake
// of 0. It has no branch, as the end of a short game cannot be predicted.
static inline void pgx_end_game_if(bool ends, shoal_env_call* call, int32_t player, int32_t stake) {
  double won = (double)stake * ends;
  call->rewards[player] = won;
  call->rewards[!player] = -won;
  call->terminated = ends;
}

static inline void pgx_end_game(shoal_env_call* call, int32_t player, int32_t stake) {
  pgx_end_game_if(true, call, player, stake);
}

// The fields of named state that every game has. Its own follow.
enum { PGX_CURRENT_PLAYER, PGX_LEGAL_ACTION_MASK, PGX_FIRST_FIELD };

// clang-format off

// These start a game's lists of `fields` and of `parts`.
#define PGX_TURN_FIELDS                                  \
  {"current_player", SHOAL_INT32, .choices = PLAYERS},   \
  {"legal_action_mask", SHOAL_BOOL, {ACTIONS}, .is_info = true}
#define PGX_TURN_PARTS                                        \
  {"player", SHOAL_UINT8, offsetof(state, turn.player), 1},   \
  {"is_over", SHOAL_UINT8, offsetof(state, turn.is_over), 1}

// Declares a part: a member of the state, with `count` elements.
#define PGX_PART(member, dtype, count) {#member, dtype, offsetof(state, member), count}

// clang-format on

#endif  // SHOAL_ENVS_PGX_TURN_H_
