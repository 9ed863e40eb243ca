// A game of chess on a board of any size: its state, its turns and its ends. The including file
// gives SIZE, HAS_SPECIAL_MOVES, MAX_STEPS (the moves after which it is drawn), and
// CAN_REPEAT_START (whether the first position counts towards a repetition).

#ifndef SHOAL_ENVS_PGX_CHESS_GAME_H_
#define SHOAL_ENVS_PGX_CHESS_GAME_H_

#include "envs/pgx/chess/history.h"
#include "envs/pgx/turn.h"

enum { PLAYERS = 2 };

typedef struct state {
  position now;
  history past;
  int32_t fullmove_count;  // from 1, and one more after each of Black's moves
  uint16_t step_count;
  uint8_t halfmove_count;  // since the last capture or pawn move
  uint8_t colour;          // to move; White is 0
  pgx_turn turn;
} state;

static void start(state* self, pgx_draws draws) {
  (void)draws;
  self->now.board = first_board();
  self->now.castling = HAS_SPECIAL_MOVES ? possible_castling(&self->now.board) : 0;
  self->past.repeatable = CAN_REPEAT_START;
  self->fullmove_count = 1;
}

static bool is_legal(const state* self, int32_t action) {
  move_set moves = legal_moves(&self->now);
  return has_action(&moves, action);
}

static bool is_at_a_move_limit(const state* self) {
  return self->halfmove_count >= MAX_HALFMOVES || self->step_count >= MAX_STEPS;
}

static void play(state* self, int32_t action, shoal_key key, shoal_env_call* call) {
  (void)key;
  const position before = self->now;
  move made = move_of(action);
  position after = after_move(&before, made);
  int repetitions = record_move(&self->past, &before, made, &after);

  // Member by member, which leaves the state's padding as zeros.
  self->now.board = after.board;
  self->now.castling = after.castling;
  self->now.en_passant = after.en_passant;

  self->halfmove_count =
      is_capture_or_pawn_move(&before.board, made) ? 0 : self->halfmove_count + 1;
  self->fullmove_count += self->colour & 1 && self->fullmove_count < INT32_MAX;
  self->step_count++;

  // Checkmate wins, even on a move that would otherwise draw.
  if (!can_move(&after)) {
    pgx_end_game(call, pgx_mover(self->turn), is_in_check(&after.board));
  } else if (repetitions >= 2 || is_at_a_move_limit(self) ||
             has_insufficient_material(&after.board)) {
    pgx_end_game(call, pgx_mover(self->turn), 0);
  }
  self->colour ^= 1;
  pgx_pass_turn(&self->turn);
}

static void write_mask(const state* self, bool* mask) {
  move_set moves = legal_moves(&self->now);
  memset(mask, false, ACTIONS);
  for (int type = 0; type < MOVE_TYPES; type++) {
    for (bitboard left = moves.origins[type]; left; left &= left - 1) {
      mask[number_of(__builtin_ctzll(left)) * MOVE_TYPES + type] = true;
    }
  }
}

#endif  // SHOAL_ENVS_PGX_CHESS_GAME_H_
