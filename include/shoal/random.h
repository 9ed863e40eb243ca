// NumPy's default generator: a SeedSequence feeding PCG64. Equal seeds give NumPy's draws.

#ifndef SHOAL_RANDOM_H_
#define SHOAL_RANDOM_H_

#include "shoal/types.h"

__extension__ typedef unsigned __int128 shoal_uint128_;

// The state of one generator. Its 128-bit numbers are kept as halves, low first, so that the struct
// is plain 64-bit words.
typedef struct shoal_random {
  uint64_t state[2];
  uint64_t increment[2];
  uint64_t spare;  // the unused 32 bits of the last integer draw, plus 2^32; or 0 if none
} shoal_random;

// The bound on rejection loops. State may be arbitrary bytes, and an all-zero PCG64 yields only 0.
enum { SHOAL_MOST_TRIES_ = 1000 };

static inline shoal_uint128_ shoal_join_(uint64_t low, uint64_t high) {
  return (shoal_uint128_)high << 64 | low;
}

// Returns the next 64 random bits.
static inline uint64_t shoal_random_bits(shoal_random* random) {
  // advance the linear congruential generator
  shoal_uint128_ state = shoal_join_(random->state[0], random->state[1]);
  state *= shoal_join_(0x4385df649fccf645, 0x2360ed051fc65da4);
  state += shoal_join_(random->increment[0], random->increment[1]);
  random->state[0] = (uint64_t)state;
  random->state[1] = (uint64_t)(state >> 64);

  // the XSL-RR output function: xor the halves together, and rotate by the top six bits
  uint64_t folded = random->state[0] ^ random->state[1];
  uint64_t turn = random->state[1] >> 58;
  return folded >> turn | folded << (-turn & 63);
}

// Returns what Generator.uniform(low, high) would.
static inline double shoal_random_uniform(shoal_random* random, double low, double high) {
  double unit = (double)(int64_t)(shoal_random_bits(random) >> 11) * 0x1p-53;
  return low + (high - low) * unit;
}

// Returns the next 32 random bits. Like NumPy, it uses both halves of a 64-bit draw, low first.
static inline uint32_t shoal_random_half_(shoal_random* random) {
  uint64_t spare = random->spare;
  random->spare = 0;
  if (spare) return (uint32_t)spare;
  uint64_t bits = shoal_random_bits(random);
  random->spare = bits >> 32 | (uint64_t)1 << 32;
  return (uint32_t)bits;
}

// Returns what Generator.integers(low, high) would: from `low` to before `high`. If there is no
// such number, it returns `low`.
static inline int32_t shoal_random_integer(shoal_random* random, int32_t low, int32_t high) {
  if ((int64_t)high - low <= 1) return low;

  // Lemire's method: scale 32 bits, and reject the few values that would bias the result
  uint32_t count = (uint32_t)high - (uint32_t)low;
  uint64_t scaled = (uint64_t)shoal_random_half_(random) * count;
  for (int tries = 0; (uint32_t)scaled < count && tries < SHOAL_MOST_TRIES_; tries++) {
    if ((uint32_t)scaled >= -count % count) break;
    scaled = (uint64_t)shoal_random_half_(random) * count;
  }
  return (int32_t)(low + (int64_t)(scaled >> 32));
}

// Does what Generator.shuffle would to a list of `count` items of `size` bytes.
static inline void shoal_random_shuffle(shoal_random* random, void* items, uint32_t count,
                                        size_t size) {
  for (uint32_t last = count ? count - 1 : 0; last > 0; last--) {
    uint32_t mask = last;
    for (int shift = 1; shift < 32; shift *= 2) mask |= mask >> shift;
    uint32_t other = shoal_random_half_(random) & mask;
    for (int tries = 0; other > last; tries++) {
      other = tries < SHOAL_MOST_TRIES_ ? shoal_random_half_(random) & mask : 0;
    }
    for (size_t i = 0; i < size; i++) {
      unsigned char* bytes = (unsigned char*)items + i;
      unsigned char kept = bytes[last * size];
      bytes[last * size] = bytes[other * size];
      bytes[other * size] = kept;
    }
  }
}

// SeedSequence's hash of one word. Each use advances `key`.
static inline uint32_t shoal_seed_hash_(uint32_t word, uint32_t* key, uint32_t key_factor) {
  word ^= *key;
  *key *= key_factor;
  word *= *key;
  return word ^ word >> 16;
}

// Writes what SeedSequence(seed).generate_state(count) would.
static inline void shoal_seed_expand(shoal_seed seed, uint32_t* words, size_t count) {
  uint32_t pool[4] = {(uint32_t)seed.low, (uint32_t)(seed.low >> 32), (uint32_t)seed.high,
                      (uint32_t)(seed.high >> 32)};

  // hash the entropy, then mix every word into every other
  uint32_t key = 0x43b0d7e5;
  for (int i = 0; i < 4; i++) pool[i] = shoal_seed_hash_(pool[i], &key, 0x931e8875);
  for (int from = 0; from < 4; from++) {
    for (int to = 0; to < 4; to++) {
      if (to == from) continue;
      uint32_t hashed = shoal_seed_hash_(pool[from], &key, 0x931e8875);
      uint32_t mixed = 0xca01f9dd * pool[to] - 0x4973f715 * hashed;
      pool[to] = mixed ^ mixed >> 16;
    }
  }

  // read the pool out in a cycle
  key = 0x8b51f9dd;
  for (size_t i = 0; i < count; i++) words[i] = shoal_seed_hash_(pool[i % 4], &key, 0x58f38ded);
}

// Returns the stream that numpy.random.default_rng(seed) would.
static inline shoal_random shoal_random_seeded(shoal_seed seed) {
  uint32_t words[8];
  shoal_seed_expand(seed, words, 8);
  uint64_t wide[4];
  for (size_t i = 0; i < 4; i++) wide[i] = (uint64_t)words[2 * i + 1] << 32 | words[2 * i];

  // the first two words give the initial state, and the last two the increment
  shoal_uint128_ increment = shoal_join_(wide[3], wide[2]) << 1 | 1;
  shoal_uint128_ state = shoal_join_(wide[1], wide[0]) + increment;
  shoal_random random = {{(uint64_t)state, (uint64_t)(state >> 64)},
                         {(uint64_t)increment, (uint64_t)(increment >> 64)},
                         0};
  shoal_random_bits(&random);
  return random;
}

#endif  // SHOAL_RANDOM_H_
