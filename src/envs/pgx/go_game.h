// A game of Go as Pgx plays it: turns, passes, superko, the end, and what a player sees. The
// including file gives SIZE. An action is a point, row by row from the top left, or else a pass.
//
// A move that repeats an earlier arrangement of the stones is legal, but loses (positional
// superko). Otherwise the game is scored after two passes in a row, or at the limit of steps.

#ifndef SHOAL_ENVS_PGX_GO_GAME_H_
#define SHOAL_ENVS_PGX_GO_GAME_H_

#include "envs/pgx/go_rules.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2, PASS = CELLS, ACTIONS = CELLS + 1, MAX_STEPS = 2 * CELLS };
enum { HISTORY = 8, PLANES = 2 * HISTORY + 1 };
enum { KOMI = 2, MAX_TERMINAL_STEPS };  // the options, after outline.h's

#define OBS_SHAPE SIZE, SIZE, PLANES
typedef bool obs_value;

typedef struct state {
  go_position position;
  pgx_turn turn;
  uint8_t passes;  // in a row
  uint8_t is_superko;
  uint32_t step_count;

  // For each point, bit 2 * age + colour is set if it had that colour's stone so many steps ago.
  // That is the order of black's planes, so an observation needs no transposition.
  uint16_t history[CELLS];

  uint64_t hashes[MAX_STEPS];  // of the stones before each step so far
} state;

static int32_t colour_to_move(const state* self) {
  return (int32_t)(self->step_count & 1);
}

static void start(state* self, pgx_draws draws) {
  (void)draws;
  self->position.ko = NO_KO;
}

//--------------------------------------------- moves ---------------------------------------------

static bool is_legal(const state* self, int32_t action) {
  if (action == PASS) return true;
  return has_any(both(legal_points(&self->position, colour_to_move(self)), only(action)));
}

// Makes every board of the history a step older, and repeats the latest.
static void age_history(state* self) {
  for (size_t point = 0; point < CELLS; point++) {
    self->history[point] = (uint16_t)(self->history[point] << 2 | (self->history[point] & 3));
  }
}

static void play_stone(state* self, int32_t point) {
  int32_t colour = colour_to_move(self);
  bitboard captured = place_stone(&self->position, colour, point);
  self->history[point] |= 1 << colour;
  while (has_any(captured)) self->history[take_first(&captured)] &= ~3;
  self->passes = 0;
}

static void play_pass(state* self) {
  self->position.ko = NO_KO;
  self->passes++;
}

// Says whether the stones are as before any of the first `steps` steps.
static bool is_repetition(const state* self, size_t steps) {
  uint64_t hash = hash_stones(&self->position);
  uint64_t matches = 0;
  for (size_t i = 0; i < steps; i++) matches += self->hashes[i] == hash;
  return matches;
}

// Returns the colour that wins by area. White wins a tie, and Pgx subtracts the komi in float32.
static int32_t find_winner(const state* self, float komi) {
  return (float)count_area(&self->position, 0) - komi <= (float)count_area(&self->position, 1);
}

static void end_if_over(const state* self, shoal_env_call* call) {
  int32_t next_player = pgx_mover(self->turn);
  if (self->is_superko) {
    pgx_end_game(call, next_player, 1);
  } else if (self->passes >= 2 || self->step_count >= MAX_STEPS ||
             self->step_count >= shoal_env_option(call, MAX_TERMINAL_STEPS)) {
    int32_t winner = find_winner(self, (float)shoal_env_option(call, KOMI));
    pgx_end_game(call, next_player, winner == colour_to_move(self) ? 1 : -1);
  }
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  size_t index = self->step_count < MAX_STEPS ? self->step_count : MAX_STEPS - 1;
  self->hashes[index] = hash_stones(&self->position);
  age_history(self);
  if (action == PASS) {
    play_pass(self);
  } else {
    play_stone(self, action);
  }
  self->is_superko = action != PASS && is_repetition(self, index + 1);
  self->step_count++;
  pgx_pass_turn(&self->turn);
  end_if_over(self, call);
}

//-------------------------------------------- outputs --------------------------------------------

static void write_mask(const state* self, bool* mask) {
  write_cell_flags(legal_points(&self->position, colour_to_move(self)), mask);
  mask[PASS] = true;
}

// The planes are the player's own stones and the other's on each of the last eight boards, the
// latest first, and then the player's colour.
static void write_obs(const state* self, int32_t player, bool* obs) {
  int32_t own = pgx_colour_of(self->turn, colour_to_move(self), player);
  uint16_t seen[CELLS];
  for (size_t point = 0; point < CELLS; point++) {
    uint16_t bits = self->history[point];
    seen[point] = own ? (uint16_t)((bits & 0x5555) << 1 | (bits >> 1 & 0x5555)) : bits;
  }
  for (size_t point = 0; point < CELLS; point++, obs += PLANES) {
    pgx_write_flags(seen[point], PLANES - 1, obs);
    obs[PLANES - 1] = own;
  }
}

#endif  // SHOAL_ENVS_PGX_GO_GAME_H_
