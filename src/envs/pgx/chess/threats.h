// What their pieces do to our king: the squares that they attack, their checks, and their pins.
//
// Each direction is worked out for all pieces at once, by shifts, so there are no tables. The loops
// over directions are unrolled, which makes every shift and mask a constant.

#ifndef SHOAL_ENVS_PGX_CHESS_THREATS_H_
#define SHOAL_ENVS_PGX_CHESS_THREATS_H_

#include "envs/pgx/chess/board.h"

// The lines through a square, each with a step along it, and a knight's jumps. Both are in the
// order of Pgx's actions.
enum { VERTICAL, HORIZONTAL, DIAGONAL, ANTIDIAGONAL, LINES, JUMPS = 8 };
static const offset line_steps[LINES] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
static const offset jumps[JUMPS] = {{-2, -1}, {-2, 1}, {-1, -2}, {-1, 2},
                                    {2, -1},  {2, 1},  {1, -2},  {1, 2}};

// A line in one of its two senses, which are 1 and -1. Number i has the line i / 2.
enum { DIRECTIONS = 2 * LINES };

static inline int sense_of(int direction) {
  return direction % 2 ? 1 : -1;
}

typedef struct threats {
  bitboard attacked;       // as if our king were gone, since it cannot hide behind itself
  bitboard evasions;       // where a piece other than the king may go and leave no check
  bitboard pinned[LINES];  // our pieces that may move only along that line
} threats;

static inline bitboard our_king(const board* self) {
  return pieces(self, KING) & ours(self);
}

// Returns both players' pieces that slide along a line.
static inline bitboard sliders(const board* self, int line) {
  return pieces(self, QUEEN) | (line < DIAGONAL ? pieces(self, ROOK) : pieces(self, BISHOP));
}

// Returns the squares in one direction from some others, up to and with the first that is taken.
static inline bitboard rays(bitboard from, offset step, bitboard empty) {
  bitboard reached = shift(from, step);
  for (int distance = 2; distance < SIZE; distance++) reached |= shift(reached & empty, step);
  return reached;
}

static inline bitboard knight_attacks(bitboard knights) {
  bitboard attacked = 0;
#pragma GCC unroll 8
  for (int jump = 0; jump < JUMPS; jump++) attacked |= shift(knights, jumps[jump]);
  return attacked;
}

// Returns the attacks of pawns that move up if `ranks` is 1, or down if it is -1.
static inline bitboard pawn_attacks(bitboard pawns, int ranks) {
  return shift(pawns, (offset){-1, ranks}) | shift(pawns, (offset){1, ranks});
}

static threats find_threats(const board* self) {
  bitboard king = our_king(self), their = theirs(self), empty = ~occupied(self);
  bitboard knights = their & pieces(self, KNIGHT), pawns = their & pieces(self, PAWN);
  threats found = {.attacked = knight_attacks(knights) | pawn_attacks(pawns, -1),
                   .evasions = all_squares()};

  // A check by a knight or a pawn cannot be blocked.
  bitboard checkers = (knight_attacks(king) & knights) | (pawn_attacks(king, 1) & pawns);
  if (checkers) found.evasions = has_several(checkers) ? 0 : checkers;

    // A ray from the king ends at a checking slider, or meets a slider's ray at a pinned piece.
#pragma GCC unroll 8
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    int line = direction / 2;
    offset step = times(line_steps[line], sense_of(direction));
    bitboard attackers = their & sliders(self, line);
    bitboard attacked = rays(attackers, step, empty | king);
    bitboard from_king = rays(king, times(step, -1), empty);
    if (from_king & attackers) found.evasions &= from_king;
    found.pinned[line] |= from_king & attacked & ours(self);
    found.attacked |= attacked | shift(their & pieces(self, KING), step);
  }
  return found;
}

static bool is_in_check(const board* self) {
  return find_threats(self).attacked & our_king(self);
}

#endif  // SHOAL_ENVS_PGX_CHESS_THREATS_H_
