// Repetition in animal shogi, as Pgx counts it.
//
// Pgx compares Zobrist hashes, but its hash depends on the path to a position:
//
// - A capture takes the piece out of the hash at the square that the move started from.
// - A step that captures nothing changes the hash as if the last pawn in hand had just been taken.
// - A drop changes the hand's key as if the count had gone up, to at most 2.
//
// So comparing positions would end other games than Pgx does. This keeps the same hash. It logs two
// bytes for each move, and finds the earlier hashes, of eight bytes each, by undoing the moves.
// Bloom filters let most moves skip that search.

#ifndef SHOAL_ENVS_PGX_ANIMAL_SHOGI_REPETITION_H_
#define SHOAL_ENVS_PGX_ANIMAL_SHOGI_REPETITION_H_

#include "envs/pgx/animal_shogi/keys.h"

enum { MAX_STEPS = 256, FILTER_BITS = 512 };

// A move in the log has these groups of bits, each named by its lowest.
enum {
  LOG_FROM = 0,    // 4 bits: the square as the first player sees it, or SQUARES for a drop
  LOG_TO = 4,      // 4 bits
  LOG_KIND = 8,    // 3 bits: the kind that moved, or PROMOTING_PAWN
  LOG_HAND = 11,   // 3 bits: the kind taken or dropped, or NO_KIND
  LOG_COUNT = 14,  // 2 bits: a count in hand, whose key is swapped with that of the count below
};
enum { PROMOTING_PAWN = KINDS, NO_KIND = KINDS };

typedef struct move_log {
  uint64_t hash;
  uint8_t filters[2][FILTER_BITS / 8];  // of each half of the earlier hashes
  uint16_t moves[MAX_STEPS];
  uint16_t length;
} move_log;

// Returns what a logged move changes in the hash.
static inline uint64_t key_of(uint32_t move, int colour) {
  static const uint8_t lifted[8] = {PAWN, BISHOP, ROOK, KING, GOLD, PAWN};
  static const uint8_t placed[8] = {PAWN, BISHOP, ROOK, KING, GOLD, GOLD};
  static const uint8_t counts[4][2] = {{0, 2}, {1, 0}, {2, 1}, {2, 2}};  // -1 wraps, and 3 is cut
  uint32_t from = move >> LOG_FROM & 15, to = move >> LOG_TO & 15, kind = move >> LOG_KIND & 7;
  uint32_t in_hand = move >> LOG_HAND & 7, count = move >> LOG_COUNT & 3;
  const uint64_t* hand = hand_keys[colour][demoted((int)in_hand)];
  return turn_key ^ piece_keys[from][colour][lifted[kind]] ^ piece_keys[from][!colour][in_hand] ^
         piece_keys[to][colour][placed[kind]] ^ hand[counts[count][0]] ^ hand[counts[count][1]];
}

// Returns the bit of a filter that stands for one half of the hash.
static inline size_t filter_bit(const move_log* self, int half) {
  return (self->hash >> 32 * half) % FILTER_BITS;
}

// Adds a move by a colour, given the hands after it.
static void log_move(move_log* self, change made, int colour, const uint8_t* hands) {
  bool is_drop = made.from == SQUARES;
  int from = colour && !is_drop ? SQUARES - 1 - made.from : made.from;
  int to = colour ? SQUARES - 1 - made.to : made.to;
  int kind = made.promotes ? PROMOTING_PAWN : made.kind;
  int in_hand = is_drop ? made.kind : made.taken == KING ? NO_KIND : made.taken;
  int count = hands[demoted(in_hand)] + 2 * is_drop;
  uint16_t move = (uint16_t)(from << LOG_FROM | to << LOG_TO | kind << LOG_KIND |
                             in_hand << LOG_HAND | count << LOG_COUNT);
  for (int half = 0; half < 2; half++) {
    self->filters[half][filter_bit(self, half) / 8] |= 1 << filter_bit(self, half) % 8;
  }
  self->length %= MAX_STEPS;
  self->moves[self->length++] = move;
  self->hash ^= key_of(move, colour);
}

// Says whether Pgx takes two hashes for the same, which it does if either of their halves is.
static inline bool is_match(uint64_t hash, uint64_t other) {
  return !(uint32_t)(hash ^ other) || !((hash ^ other) >> 32);
}

// Returns how often the hash has occurred before. Call it after log_move, with the same colour.
// Pgx also searches the zeros that stand for the moves still to come.
static int count_repetitions(const move_log* self, int colour) {
  int count = is_match(self->hash, 0) ? MAX_STEPS - self->length : 0;
  bool may_match = false;
  for (int half = 0; half < 2; half++) {
    may_match |= self->filters[half][filter_bit(self, half) / 8] >> filter_bit(self, half) % 8 & 1;
  }
  if (!may_match) return count;

  uint64_t earlier = self->hash;
  for (int i = self->length - 1; i >= 0; i--, colour = !colour) {
    earlier ^= key_of(self->moves[i], colour);
    count += is_match(self->hash, earlier);
  }
  return count;
}

#endif  // SHOAL_ENVS_PGX_ANIMAL_SHOGI_REPETITION_H_
