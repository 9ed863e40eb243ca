// The rules of animal shogi: a position, its legal moves, and what a move does.
//
// A position is seen by the player to move, whose pieces go up the board. The squares are
//
//    8  4  0
//    9  5  1
//   10  6  2
//   11  7  3
//
// A move is a type and a square. Types 0 to 7 step from the square, and 8 to 10 drop a kind on it.
// As in Pgx, no move may leave the king attacked, and a pawn may be dropped on any empty square.

#ifndef SHOAL_ENVS_PGX_ANIMAL_SHOGI_POSITION_H_
#define SHOAL_ENVS_PGX_ANIMAL_SHOGI_POSITION_H_

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { FILES = 3, RANKS = 4, SQUARES = FILES * RANKS };
enum { ALL_SQUARES = 0xFFF, FAR_RANK = 0x111, NEAR_RANK = 0x888 };  // with a bit for each square

// The kinds, by Pgx's numbers: chick, elephant, giraffe, lion and hen. A piece is its kind, plus
// KINDS if it is the other player's.
enum { PAWN, BISHOP, ROOK, KING, GOLD, KINDS, HAND_KINDS = KING, EMPTY = 2 * KINDS };
enum { HANDS = 2 * HAND_KINDS };

enum { DIRECTIONS = 8, MOVE_TYPES = DIRECTIONS + HAND_KINDS };

// What a step adds to a square: up right, right, down right, up, down, up left, left and down left.
// Opposite directions have numbers that sum to 7.
static const int offsets[DIRECTIONS] = {-5, -4, -3, -1, 1, 3, 4, 5};

// Whether each piece steps in each direction.
static const uint16_t gaits[16][DIRECTIONS] = {
    [PAWN] = {0, 0, 0, 1, 0, 0, 0, 0},   [KINDS + PAWN] = {0, 0, 0, 0, 1, 0, 0, 0},
    [BISHOP] = {1, 0, 1, 0, 0, 1, 0, 1}, [KINDS + BISHOP] = {1, 0, 1, 0, 0, 1, 0, 1},
    [ROOK] = {0, 1, 0, 1, 1, 0, 1, 0},   [KINDS + ROOK] = {0, 1, 0, 1, 1, 0, 1, 0},
    [KING] = {1, 1, 1, 1, 1, 1, 1, 1},   [KINDS + KING] = {1, 1, 1, 1, 1, 1, 1, 1},
    [GOLD] = {1, 1, 0, 1, 1, 1, 1, 0},   [KINDS + GOLD] = {0, 1, 1, 1, 1, 0, 1, 1}};

typedef struct position {
  uint8_t board[SQUARES];
  uint8_t hands[HANDS];  // the count of each kind: the mover's, then the other player's
} position;

typedef struct move_set {
  uint16_t squares[MOVE_TYPES];
  uint16_t checkers;  // the pieces that attack the king
} move_set;

// What a move did.
typedef struct change {
  int from, to;  // a drop is from SQUARES
  int kind;      // before any promotion
  int taken;     // a kind, or KING if there was no capture
  bool promotes;
} change;

static void set_up(position* self) {
  const uint8_t board[FILES][RANKS] = {{KINDS + BISHOP, EMPTY, EMPTY, ROOK},
                                       {KINDS + KING, KINDS + PAWN, PAWN, KING},
                                       {KINDS + ROOK, EMPTY, EMPTY, BISHOP}};
  memcpy(self->board, board, SQUARES);
}

// Writes a board as the other player sees it.
static inline void flip_board(const uint8_t* board, uint8_t* restrict seen) {
  static const uint8_t swapped[16] = {5, 6, 7, 8, 9, 0, 1, 2, 3, 4, EMPTY};
  for (int i = 0; i < SQUARES; i++) seen[i] = swapped[board[SQUARES - 1 - i] % 16];
}

static inline void flip_hands(const uint8_t* hands, uint8_t* restrict seen) {
  memcpy(seen, hands + HAND_KINDS, HAND_KINDS);
  memcpy(seen + HAND_KINDS, hands, HAND_KINDS);
}

// The pieces on the board, as sets of squares.
typedef struct piece_sets {
  uint16_t steppers[DIRECTIONS];  // of both players
  uint16_t own, other, king;
} piece_sets;

static inline piece_sets find_pieces(const position* self) {
  // A lane of 16 bits each for the mover's pieces, the other player's, and the mover's king.
  static const uint64_t lanes[16] = {1,       1,       1,       1 | 1ULL << 32, 1,
                                     1 << 16, 1 << 16, 1 << 16, 1 << 16,        1 << 16};
  uint64_t sets = 0, steppers[2] = {0};
#pragma GCC unroll 12
  for (int i = 0; i < SQUARES; i++) {
    uint64_t gait[2];
    memcpy(gait, gaits[self->board[i] % 16], sizeof gait);
    steppers[0] |= gait[0] << i, steppers[1] |= gait[1] << i;
    sets |= lanes[self->board[i] % 16] << i;
  }
  piece_sets found = {{0}, (uint16_t)sets, (uint16_t)(sets >> 16), (uint16_t)(sets >> 32)};
  memcpy(found.steppers, steppers, sizeof steppers);
  return found;
}

// Returns the squares that are one step on.
static inline uint32_t shift(uint32_t squares, int way) {
  int offset = offsets[way], down = (offset + 2 * RANKS + 1) % RANKS - 1;
  uint32_t wrapped = down < 0 ? NEAR_RANK : down > 0 ? FAR_RANK : 0;
  return (offset < 0 ? squares >> -offset : squares << offset) & ALL_SQUARES & ~wrapped;
}

static inline uint32_t shift_back(uint32_t squares, int way) {
  return shift(squares, DIRECTIONS - 1 - way);
}

// Returns the legal moves. No piece slides, so none is pinned, and no check can be blocked.
static move_set find_moves(const position* self) {
  piece_sets pieces = find_pieces(self);
  uint32_t own = pieces.own, king = pieces.king, attacked = 0, checkers = 0;
#pragma GCC unroll 8
  for (int way = 0; way < DIRECTIONS; way++) {
    attacked |= shift(pieces.steppers[way] & pieces.other, way);
    checkers |= shift_back(king, way) & pieces.steppers[way] & pieces.other;
  }

  move_set found = {.checkers = (uint16_t)checkers};
  uint32_t evasions = !checkers ? ALL_SQUARES & ~own : checkers & (checkers - 1) ? 0 : checkers;
#pragma GCC unroll 8
  for (int way = 0; way < DIRECTIONS; way++) {
    uint32_t others = own & ~king & pieces.steppers[way] & shift_back(evasions, way);
    found.squares[way] =
        (uint16_t)(others | (king & shift_back(ALL_SQUARES & ~own & ~attacked, way)));
  }
  for (int kind = 0; kind < HAND_KINDS; kind++) {
    found.squares[DIRECTIONS + kind] = (uint16_t)(self->hands[kind] ? evasions & ~pieces.other : 0);
  }
  return found;
}

static bool has_any(const move_set* self) {
  uint32_t squares = 0;
  for (int type = 0; type < MOVE_TYPES; type++) squares |= self->squares[type];
  return squares;
}

static bool has_king_on_far_rank(const position* self) {
  bool is_there = false;
  for (int i = 0; i < SQUARES; i += RANKS) is_there |= self->board[i] == KING;
  return is_there;
}

// Returns the kind that a captured one becomes in the hand.
static inline int demoted(int kind) {
  return kind < HAND_KINDS ? kind : PAWN;
}

// Makes a legal move. The position stays as the mover sees it.
static change make_move(position* self, int type, int square) {
  if (type >= DIRECTIONS) {
    int kind = type - DIRECTIONS;
    self->hands[kind]--;
    self->board[square] = (uint8_t)kind;
    return (change){SQUARES, square, kind, KING, false};
  }
  int kind = self->board[square], to = square + offsets[type];
  int taken = self->board[to] < EMPTY ? self->board[to] % KINDS : KING;
  bool promotes = kind == PAWN && to % RANKS == 0;
  self->hands[demoted(taken)] += taken != KING;
  self->board[square] = EMPTY;
  self->board[to] = (uint8_t)(promotes ? GOLD : kind);
  return (change){square, to, kind, taken, promotes};
}

#endif  // SHOAL_ENVS_PGX_ANIMAL_SHOGI_POSITION_H_
