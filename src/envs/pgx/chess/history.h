// A game's earlier positions: the latest boards, for the observation, and which ones are repeats.
//
// Pgx finds repetitions by keeping a hash of every position. But a position can only recur until
// the next capture, pawn move or loss of a castling right. So this keeps the moves since then, two
// bytes each, and takes them back one by one to compare the boards themselves.

#ifndef SHOAL_ENVS_PGX_CHESS_HISTORY_H_
#define SHOAL_ENVS_PGX_CHESS_HISTORY_H_

#include <string.h>

#include "envs/pgx/chess/moves.h"

enum {
  AGES = 8,             // the boards in an observation; the present one has age 0
  MAX_HALFMOVES = 100,  // without a capture or a pawn move: the fifty-move rule
};

typedef struct history {
  board boards[AGES - 1];  // from age 1, each as the player then to move saw it

  // The moves that join the repeatable positions, oldest first: the squares that each left and
  // reached, as its player saw them.
  uint8_t moves[MAX_HALFMOVES][2];
  uint8_t repeatable;  // how many of the latest positions, with the present one, may recur
  uint8_t repeated;    // a bit for each age, set if that position has occurred more than once
} history;

// Forgets which positions came before this one. One with an en passant square cannot recur, since
// Pgx counts that square as part of it even if no pawn can capture there.
static void restart_repetitions(history* self, const position* now) {
  self->repeatable = !now->en_passant;
}

// Forgets all but the latest `count` of the moves between repeatable positions.
static void keep_latest_moves(history* self, int count) {
  int extra = self->repeatable - 1 - count;
  if (extra <= 0 || self->repeatable > MAX_HALFMOVES + 1) return;
  memmove(self->moves, self->moves + extra, count * sizeof *self->moves);
  self->repeatable = count + 1;
}

// Marks the ages at which the present board also stood, and returns how often it did in all.
static int mark_repetitions(history* self, const board* now) {
  int count = 0;
  board earlier = *now;
  for (int age = 2; age < self->repeatable; age += 2) {
    const uint8_t* their = self->moves[self->repeatable - age];
    const uint8_t* our = self->moves[self->repeatable - age - 1];
    relocate(&earlier, mirror(bit(their[1])), mirror(bit(their[0])));
    relocate(&earlier, bit(our[1]), bit(our[0]));
    if (!is_same_board(&earlier, now)) continue;
    self->repeated |= age < AGES ? 1 | 1 << age : 1;
    count++;
  }
  return count;
}

// Adds a move, and returns how many times the position after it has occurred before.
static int record_move(history* self, const position* before, move made, const position* after) {
  memmove(self->boards + 1, self->boards, sizeof self->boards - sizeof *self->boards);
  self->boards[0] = before->board;
  self->repeated <<= 1;

  bool is_reversible = !is_capture_or_pawn_move(&before->board, made) &&
                       after->castling == flip_castling(before->castling);
  if (!is_reversible || !self->repeatable || self->repeatable > MAX_HALFMOVES) {
    restart_repetitions(self, after);
    return 0;
  }
  uint8_t* squares = self->moves[self->repeatable++ - 1];
  squares[0] = made.from, squares[1] = made.to;
  return mark_repetitions(self, &after->board);
}

#endif  // SHOAL_ENVS_PGX_CHESS_HISTORY_H_
