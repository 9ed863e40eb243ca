// The rules of Go that depend on the board alone: legal moves, captures, ko and area scoring. The
// including file gives SIZE. Black is colour 0.
//
// A chain is a connected group of stones of one colour, and its liberties are the empty points
// beside it. It is in atari if it has only one. A position keeps a bitboard of the stones in atari,
// from which all legal moves follow in a few operations. A move changes it only for the chains
// beside the new stone and beside those that it captures.

#ifndef SHOAL_ENVS_PGX_GO_RULES_H_
#define SHOAL_ENVS_PGX_GO_RULES_H_

enum { NEIGHBOURS = 4, NO_KO = -1 };

#include "envs/pgx/square_bitboard.h"

typedef struct go_position {
  bitboard stones[2];  // by colour
  bitboard in_atari;
  int32_t ko;  // the point at which the next move may not recapture, or NO_KO
} go_position;

// Returns where a colour may play. Suicide is illegal, so a point must be beside an empty one, or
// join a chain that has another liberty, or capture.
static bitboard legal_points(const go_position* self, int32_t colour) {
  bitboard empty = empty_cells(self->stones);
  bitboard safe = without(self->stones[colour], self->in_atari);
  bitboard capturable = both(self->stones[!colour], self->in_atari);
  bitboard points = both(empty, neighbours(either(empty, either(safe, capturable))));
  return without(points, only(self->ko));
}

// Adds the chain of the stone at `point` to `in_atari`, unless it has a second liberty. The search
// stops at that liberty, which is mostly near.
static void mark_if_in_atari(go_position* self, int32_t colour, int point) {
  bitboard empty = empty_cells(self->stones);
  bitboard chain = only(point);
  for (;;) {
    bitboard around = neighbours(chain);
    if (count_cells(both(around, empty)) > 1) return;
    bitboard added = without(both(around, self->stones[colour]), chain);
    if (!has_any(added)) break;
    chain = either(chain, added);
  }
  self->in_atari = either(self->in_atari, chain);
}

// Does so for each of some stones of one colour.
static void mark_chains_in_atari(go_position* self, int32_t colour, bitboard stones) {
  while (has_any(stones)) mark_if_in_atari(self, colour, take_first(&stones));
}

// Plays a stone at a legal point, and returns the stones that it captures.
static bitboard place_stone(go_position* self, int32_t colour, int point) {
  bitboard* own = &self->stones[colour];
  bitboard* other = &self->stones[!colour];
  bitboard around = neighbours(only(point));

  // An adjacent chain in atari has just lost its last liberty.
  bitboard captured = flood_fill(around, both(*other, self->in_atari));
  bool is_ko = count_cells(captured) == 1 && !has_any(without(around, *other));
  self->ko = is_ko ? first_cell(captured) : NO_KO;
  *own = either(*own, only(point));
  *other = without(*other, captured);

  // The mover's chains leave atari if they gain a liberty, or become part of the new stone's.
  bitboard touched = has_any(captured) ? either(around, neighbours(captured)) : around;
  bitboard relieved = flood_fill(touched, both(*own, self->in_atari));
  self->in_atari = without(self->in_atari, either(captured, relieved));

  mark_if_in_atari(self, colour, point);
  mark_chains_in_atari(self, !colour, both(around, *other));
  return captured;
}

// Returns a colour's area: its stones, and the empty points that do not reach the other's stones.
static int count_area(const go_position* self, int32_t colour) {
  bitboard empty = empty_cells(self->stones);
  bitboard territory = without(empty, flood_fill(neighbours(self->stones[!colour]), empty));
  return count_cells(either(self->stones[colour], territory));
}

// Returns a 64-bit hash of the stones, for superko. Each word goes through SplitMix64's finaliser,
// with an offset of its own.
static uint64_t hash_stones(const go_position* self) {
  uint64_t hash = 0;
  for (uint64_t i = 0; i < (uint64_t)2 * WORDS; i++) {
    uint64_t word = self->stones[i / WORDS].words[i % WORDS] + (i + 1) * 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    hash += word ^ word >> 31;
  }
  return hash;
}

// Returns the stones whose chains have no liberty. No game leaves any on the board.
static bitboard stones_without_liberty(const bitboard stones[2]) {
  bitboard seeds = neighbours(empty_cells(stones));
  bitboard with_liberty = either(flood_fill(seeds, stones[0]), flood_fill(seeds, stones[1]));
  return without(either(stones[0], stones[1]), with_liberty);
}

// Finds all stones in atari, after the stones were replaced.
static void find_ataris(go_position* self) {
  self->in_atari = (bitboard){{0}};
  for (int32_t colour = 0; colour < 2; colour++) {
    mark_chains_in_atari(self, colour, self->stones[colour]);
  }
}

#endif  // SHOAL_ENVS_PGX_GO_RULES_H_
