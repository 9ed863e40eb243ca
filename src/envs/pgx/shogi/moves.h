// Shogi's legal moves, and what a move does.
//
// A move is a type and the square on which it ends. Types 0 to 9 are the directions, 10 to 19 are
// the same with promotion, and 20 to 26 drop a kind from the hand. Only the nearest piece can reach
// a square from a given direction, so no origin is needed. That also lets one shift find the moves
// of all pieces in a direction, with no loop over pieces.

#ifndef SHOAL_ENVS_PGX_SHOGI_MOVES_H_
#define SHOAL_ENVS_PGX_SHOGI_MOVES_H_

#include "envs/pgx/shogi/position.h"

enum { PROMOTIONS = DIRECTIONS, DROPS = 2 * DIRECTIONS, MOVE_TYPES = DROPS + HAND_KINDS };

// The line through a square along which each direction runs. A knight's jumps follow none.
enum { ON_FILE, ON_RANK, ON_DIAGONAL, ON_ANTIDIAGONAL, OFF_LINES, LINES };
static const uint8_t line_of[DIRECTIONS] = {ON_FILE,   ON_DIAGONAL, ON_ANTIDIAGONAL, ON_RANK,
                                            ON_RANK,   ON_FILE,     ON_ANTIDIAGONAL, ON_DIAGONAL,
                                            OFF_LINES, OFF_LINES};

// Both sides' pieces by the directions in which they move, as their owners see those.
typedef struct mover_sets {
  bitboard steppers[DIRECTIONS], sliders[DIRECTIONS];
} mover_sets;

// What OTHER's pieces forbid to OWN's.
typedef struct threats {
  bitboard attacked;       // by OTHER, seeing through OWN's king
  bitboard checkers;       // the pieces that attack that king
  bitboard evasions;       // where any other move must end: everywhere, unless there is a check
  bitboard pinned[LINES];  // the pieces that must stay on a line through the king
} threats;

static void find_movers(const position* self, mover_sets* restrict found) {
  bitboard pieces[KINDS];
#pragma GCC unroll 14
  for (int kind = 0; kind < KINDS; kind++) pieces[kind] = pieces_of(self, kind);
#pragma GCC unroll 10
  for (int way = 0; way < DIRECTIONS; way++) {
    bitboard steppers = 0, sliders = 0;
#pragma GCC unroll 14
    for (int kind = 0; kind < KINDS; kind++) {
      if (gaits[kind].steps >> way & 1) steppers |= pieces[kind];
      if (gaits[kind].slides >> way & 1) sliders |= pieces[kind];
    }
    found->steppers[way] = steppers;
    found->sliders[way] = sliders;
  }
}

static threats find_threats(const position* self, const mover_sets* all) {
  bitboard own = self->sides[OWN], other = self->sides[OTHER], empty = empty_squares(self);
  bitboard king = own & pieces_of(self, KING), between = 0;
  threats found = {0};

  // An attacker that moves in a direction of its own lies in that direction from the king.
#pragma GCC unroll 10
  for (int way = 0; way < DIRECTIONS; way++) {
    direction out = directions[way], back = opposite(out);
    bitboard steppers = other & all->steppers[way], sliders = other & all->sliders[way];
    found.attacked |= shift(steppers, back);
    found.checkers |= shift(king, out) & steppers;
    if (way >= JUMP_LEFT) continue;

    bitboard from_sliders = slide(sliders, back, empty | king), from_king = slide(king, out, empty);
    found.attacked |= from_sliders;
    found.checkers |= from_king & sliders;
    found.pinned[line_of[way]] |= from_king & from_sliders & own;
    between |= from_king & from_sliders & empty;
  }

  found.evasions = found.checkers ? found.checkers | between : all_squares;
  if (has_several(found.checkers)) found.evasions = 0;
  return found;
}

static threats threats_in(const position* self) {
  mover_sets all;
  find_movers(self, &all);
  return find_threats(self, &all);
}

//---------------------------------------- moves on the board -------------------------------------

// Returns the squares that some of OWN's pieces attack in one direction.
FOLDED bitboard reach(const mover_sets* all, bitboard pieces, int way, bitboard empty) {
  bitboard squares = shift(pieces & all->steppers[way], directions[way]);
  if (way >= JUMP_LEFT) return squares;
  return squares | slide(pieces & all->sliders[way], directions[way], empty);
}

// Returns where some pieces can promote by a move in one direction. Such a move starts or ends in
// the three far ranks, so only its farther end needs a test.
FOLDED bitboard reach_promoting(const mover_sets* all, bitboard pieces, int way, bitboard empty) {
  bitboard zone = ranks(0, 3);
  if (directions[way].down < 0) return reach(all, pieces, way, empty) & zone;
  return reach(all, pieces & zone, way, empty);
}

// Writes the legal squares of each type before DROPS, and returns the squares open to a drop.
static bitboard find_board_moves(const position* self, bitboard* restrict moves) {
  mover_sets all;
  find_movers(self, &all);
  threats threat = find_threats(self, &all);

  bitboard own = self->sides[OWN], empty = empty_squares(self), king = own & pieces_of(self, KING);
  bitboard targets = threat.evasions & ~own, unpinned = own & ~king, promotable = 0;
  for (int line = 0; line < LINES; line++) unpinned &= ~threat.pinned[line];
#pragma GCC unroll 6
  for (int kind = PAWN; kind < GOLD; kind++) promotable |= pieces_of(self, kind);

#pragma GCC unroll 10
  for (int way = 0; way < DIRECTIONS; way++) {
    bitboard pieces = unpinned | threat.pinned[line_of[way]];
    moves[way] = reach(&all, pieces, way, empty) & targets;
    moves[PROMOTIONS + way] = reach_promoting(&all, pieces & promotable, way, empty) & targets;
    if (way < JUMP_LEFT) moves[way] |= shift(king, directions[way]) & ~own & ~threat.attacked;
  }

  // A piece must promote where it could not move again.
  bitboard forward_only = own & (pieces_of(self, PAWN) | pieces_of(self, LANCE));
  moves[UP] &= live_squares(PAWN) | ~reach(&all, forward_only, UP, empty);
  moves[JUMP_LEFT] &= live_squares(KNIGHT);
  moves[JUMP_RIGHT] &= live_squares(KNIGHT);
  return threat.evasions & empty;
}

static bool has_any(const bitboard* moves, int types) {
  bitboard squares = 0;
  for (int type = 0; type < types; type++) squares |= moves[type];
  return squares;
}

//--------------------------------------------- drops ---------------------------------------------

// Says whether Pgx sees an escape for a king that has none, and so allows a mate by a dropped pawn.
// It numbers a step off the board -1, which indexes square 80. A king on the edge beside that
// corner seems able to go there, and Pgx then looks for attacks on square 0 instead.
static bool has_false_escape(const position* self) {
  bitboard own = self->sides[OWN], corner = square_bit(SQUARES - 1);
  bitboard beside = shift(corner, directions[UP]) | shift(corner, directions[RIGHT]);
  if (!(own & pieces_of(self, KING) & beside) || own & corner) return false;

  position after = *self;
  clear_squares(&after, corner);
  return !(threats_in(&after).attacked & ~self->sides[OTHER] & square_bit(0));
}

// Says whether a pawn dropped in front of the king mates. No drop can answer such a check.
static bool is_pawn_drop_mate(const position* self, bitboard square) {
  position after = *self;
  put_piece(&after, square, OWN, PAWN);
  flip(&after);
  bitboard replies[DROPS];
  find_board_moves(&after, replies);
  return !has_any(replies, DROPS) && !has_false_escape(&after);
}

// Writes the legal squares of each kind's drop.
static void find_drops(const position* self, bitboard open, bitboard* restrict drops) {
#pragma GCC unroll 7
  for (int kind = 0; kind < HAND_KINDS; kind++) {
    drops[kind] = open & live_squares(kind) & -(bitboard)(self->hands[OWN][kind] != 0);
  }
  drops[PAWN] &= ~files_with(self->sides[OWN] & pieces_of(self, PAWN));
  bitboard king = self->sides[OTHER] & pieces_of(self, KING);
  bitboard check = drops[PAWN] & shift(king, directions[DOWN]);
  if (check && is_pawn_drop_mate(self, check)) drops[PAWN] &= ~check;
}

//------------------------------------------- all moves -------------------------------------------

// Writes the squares on which each type of move may end.
static void find_moves(const position* self, bitboard moves[MOVE_TYPES]) {
  bitboard open = find_board_moves(self, moves);
  find_drops(self, open, moves + DROPS);
}

// Takes the piece that reaches a square from a direction off the board, and returns its kind.
static int lift_piece(position* self, int way, bitboard to) {
  direction back = opposite(directions[way]);
  bitboard behind = way < JUMP_LEFT ? slide(to, back, empty_squares(self)) : shift(to, back);
  bitboard from = behind & self->sides[OWN];
  int kind = kind_at(self, from);
  clear_squares(self, from);
  return kind;
}

// Makes a legal move, and flips the position for the next player.
static void make_move(position* self, int type, int square) {
  bitboard to = square_bit(square);
  if (type >= DROPS) {
    self->hands[OWN][type - DROPS]--;
    put_piece(self, to, OWN, type - DROPS);
  } else {
    int kind = lift_piece(self, type % DIRECTIONS, to), taken = kind_at(self, to) % PROMOTED;
    if (self->sides[OTHER] & to && taken != KING) self->hands[OWN][taken]++;
    clear_squares(self, to);
    put_piece(self, to, OWN, type >= PROMOTIONS ? kind + PROMOTED : kind);
  }
  flip(self);
}

#endif  // SHOAL_ENVS_PGX_SHOGI_MOVES_H_
