// Shogi's observation: 119 planes of flags, channels last, as OWN sees the board.
//
//   0 to 13     OWN's pieces of each kind
//   14 to 27    the squares that they attack, whatever stands there
//   28 to 30    the squares that at least one, two and three of them attack
//   31 to 61    the same for OTHER
//   62 to 89    OWN's hand, with each count in unary
//   90 to 117   OTHER's hand
//   118         whether OWN is in check

#ifndef SHOAL_ENVS_PGX_SHOGI_PLANES_H_
#define SHOAL_ENVS_PGX_SHOGI_PLANES_H_

#include <string.h>

#include "envs/pgx/shogi/position.h"

enum { ATTACKS = KINDS, ATTACKERS = 2 * KINDS, SIDE_PLANES = ATTACKERS + 3, HAND_PLANES = 28 };
enum { BOARD_PLANES = 2 * SIDE_PLANES, UNIFORM_PLANES = 2 * HAND_PLANES + 1 };
enum { PLANES = BOARD_PLANES + UNIFORM_PLANES };

// Writes one side's planes of pieces and attacks.
FOLDED void find_planes(const position* self, int side, bitboard* restrict planes) {
  bitboard empty = empty_squares(self), once = 0, twice = 0, thrice = 0;
#pragma GCC unroll 14
  for (int kind = 0; kind < KINDS; kind++) {
    planes[kind] = pieces_of(self, kind) & self->sides[side];
    planes[ATTACKS + kind] = 0;
  }

  // At most one piece attacks a square from each direction, so the directions are what is counted.
#pragma GCC unroll 10
  for (int way = 0; way < DIRECTIONS; way++) {
    direction out = side == OWN ? directions[way] : opposite(directions[way]);
    bitboard attacked = 0;
#pragma GCC unroll 14
    for (int kind = 0; kind < KINDS; kind++) {
      bitboard squares = 0;
      if (gaits[kind].steps >> way & 1) squares = shift(planes[kind], out);
      if (gaits[kind].slides >> way & 1) squares = slide(planes[kind], out, empty);
      planes[ATTACKS + kind] |= squares;
      attacked |= squares;
    }
    thrice |= twice & attacked;
    twice |= once & attacked;
    once |= attacked;
  }
  planes[ATTACKERS] = once, planes[ATTACKERS + 1] = twice, planes[ATTACKERS + 2] = thrice;
}

// Writes a flag for each of a hand's planes.
static void write_hand(const uint8_t* hand, bool* restrict flags) {
  static const struct {
    uint8_t kind, planes;
  } order[] = {{PAWN, 8}, {LANCE, 4}, {KNIGHT, 4}, {SILVER, 4}, {GOLD, 4}, {BISHOP, 2}, {ROOK, 2}};
#pragma GCC unroll 7
  for (int i = 0; i < HAND_KINDS; i++) {
    for (int count = 0; count < order[i].planes; count++) *flags++ = hand[order[i].kind] > count;
  }
}

// Writes each square's flags. A byte of a bitboard has eight squares. With that byte of all planes
// side by side, one shift and mask of a word gives a square's flags in eight planes.
static void interleave(const bitboard* planes, const bool* uniform, bool* restrict obs) {
  enum { GROUPS = (SQUARES + 7) / 8, WORDS = (BOARD_PLANES + 7) / 8 };
  uint64_t groups[GROUPS][WORDS] = {0};
  for (int plane = 0; plane < BOARD_PLANES; plane++) {
    for (int group = 0; group < GROUPS; group++) {
      ((uint8_t*)groups[group])[plane] = ((const uint8_t*)&planes[plane])[group];
    }
  }

  for (size_t rank = 0; rank < RANKS; rank++) {
    for (size_t column = 0; column < FILES; column++, obs += PLANES) {
      size_t square = RANKS * (FILES - 1 - column) + rank;
      for (size_t word = 0; word < WORDS; word++) {
        uint64_t flags = groups[square / 8][word] >> square % 8 & 0x0101010101010101;
        memcpy(obs + 8 * word, &flags, 8);
      }
      memcpy(obs + BOARD_PLANES, uniform, UNIFORM_PLANES);
    }
  }
}

static void write_planes(const position* self, bool* obs) {
  bitboard planes[BOARD_PLANES];
  find_planes(self, OWN, planes);
  find_planes(self, OTHER, planes + SIDE_PLANES);

  bool uniform[UNIFORM_PLANES];
  write_hand(self->hands[OWN], uniform);
  write_hand(self->hands[OTHER], uniform + HAND_PLANES);
  uniform[UNIFORM_PLANES - 1] = planes[KING] & planes[SIDE_PLANES + ATTACKERS];

  interleave(planes, uniform, obs);
}

#endif  // SHOAL_ENVS_PGX_SHOGI_PLANES_H_
