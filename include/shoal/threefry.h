// JAX's default generator: Threefry-2x32 with 20 rounds. Equal keys give jax.random's draws.
//
// A key never changes. Each draw is a hash of the key and of the draw's place in its array, so a
// function here takes that place as `index`, and computes no other element:
//
//   key, subkey = jax.random.split(key)         shoal_key subkey = shoal_key_split(&key);
//   keys = jax.random.split(key, 5)
//   x = jax.random.uniform(keys[3], (4, 8))     shoal_key third = shoal_key_child(key, 3);
//   x[1, 2]                                     shoal_key_uniform(third, 1 * 8 + 2, 0, 1)
//
// A scalar is index 0. These are the draws of JAX 0.5 and later with its default settings, which
// are 32-bit dtypes and `jax_threefry_partitionable`. XLA may fuse a multiply and an add where we
// do not, so a float that has been scaled may differ in its last bit.

#ifndef SHOAL_THREEFRY_H_
#define SHOAL_THREEFRY_H_

#include <math.h>

#include "shoal/types.h"

// A key, with the words of jax.random.key_data.
typedef struct shoal_key {
  uint32_t words[2];
} shoal_key;

//--------------------------------------------- keys ----------------------------------------------

// Four rounds of Threefry, with these rotations, and then an injection of the key schedule.
static inline shoal_key shoal_threefry_rounds_(shoal_key block, int a, int b, int c, int d,
                                               uint32_t first, uint32_t second) {
  uint32_t x = block.words[0];
  uint32_t y = block.words[1];
  x += y, y = (y << a | y >> (32 - a)) ^ x;
  x += y, y = (y << b | y >> (32 - b)) ^ x;
  x += y, y = (y << c | y >> (32 - c)) ^ x;
  x += y, y = (y << d | y >> (32 - d)) ^ x;
  shoal_key mixed = {{x + first, y + second}};
  return mixed;
}

// Returns split(key, n)[index], for any n. That is also fold_in(key, index). It has no branch, so a
// loop of these vectorises.
__attribute__((always_inline)) static inline shoal_key shoal_key_child(shoal_key key,
                                                                       uint32_t index) {
  uint32_t k0 = key.words[0];
  uint32_t k1 = key.words[1];
  uint32_t k2 = k0 ^ k1 ^ 0x1bd11bda;
  shoal_key block = {{k0, k1 + index}};
  block = shoal_threefry_rounds_(block, 13, 15, 26, 6, k1, k2 + 1);
  block = shoal_threefry_rounds_(block, 17, 29, 16, 24, k2, k0 + 2);
  block = shoal_threefry_rounds_(block, 13, 15, 26, 6, k0, k1 + 3);
  block = shoal_threefry_rounds_(block, 17, 29, 16, 24, k1, k2 + 4);
  return shoal_threefry_rounds_(block, 13, 15, 26, 6, k2, k0 + 5);
}

// Returns fold_in(key, data).
static inline shoal_key shoal_key_fold_in(shoal_key key, uint32_t data) {
  return shoal_key_child(key, data);
}

// Does `key, subkey = split(key)`, and returns the subkey.
static inline shoal_key shoal_key_split(shoal_key* key) {
  shoal_key subkey = shoal_key_child(*key, 1);
  *key = shoal_key_child(*key, 0);
  return subkey;
}

// Returns jax.random.key(seed), as with x64 on. JAX takes no seed beyond 64 bits; the two further
// words of one are folded in, the lower first.
static inline shoal_key shoal_key_seeded(shoal_seed seed) {
  shoal_key key = {{(uint32_t)(seed.low >> 32), (uint32_t)seed.low}};
  if (!seed.high) return key;
  key = shoal_key_fold_in(key, (uint32_t)seed.high);
  return shoal_key_fold_in(key, (uint32_t)(seed.high >> 32));
}

//-------------------------------------------- draws ----------------------------------------------

// Returns an element of bits(key, shape, uint32).
__attribute__((always_inline)) static inline uint32_t shoal_key_bits(shoal_key key,
                                                                     uint32_t index) {
  shoal_key block = shoal_key_child(key, index);
  return block.words[0] ^ block.words[1];
}

// Returns an element of uniform(key, shape, float32, low, high).
__attribute__((always_inline)) static inline float shoal_key_uniform(shoal_key key, uint32_t index,
                                                                     float low, float high) {
  float unit = (float)(int32_t)(shoal_key_bits(key, index) >> 9) * 0x1p-23F;
  float scaled = unit * (high - low) + low;
  return scaled > low ? scaled : low;
}

// Returns an element of bernoulli(key, chance, shape).
static inline bool shoal_key_bernoulli(shoal_key key, uint32_t index, float chance) {
  return shoal_key_uniform(key, index, 0, 1) < chance;
}

// Returns an element of randint(key, shape, low, high): from `low` to before `high`, or `low` if
// there is no such number. From 0, it is also the index that choice picks without weights.
static inline int32_t shoal_key_randint(shoal_key key, uint32_t index, int32_t low, int32_t high) {
  if ((int64_t)high - low <= 1) return low;

  // JAX takes the remainder of two words, in wrapping arithmetic. The upper word often has no
  // weight, as when the count is a power of two, and is then not drawn.
  uint32_t count = (uint32_t)high - (uint32_t)low;
  uint32_t weight = (0x10000 % count) * (0x10000 % count) % count;
  uint32_t upper = weight ? shoal_key_bits(shoal_key_child(key, 0), index) % count : 0;
  uint32_t lower = shoal_key_bits(shoal_key_child(key, 1), index) % count;
  return (int32_t)((uint32_t)low + (upper * weight + lower) % count);
}

// Returns -log(x), for x in (0, 1], to about 1e-11. A libm's logarithm would depend on the
// platform.
static inline double shoal_minus_log_(double x) {
  int halvings = 0;
  for (; x < 0.7 && halvings < 64; halvings++) x *= 2;
  double ratio = (1 - x) / (1 + x);
  double series = 0;
  for (int odd = 13; odd > 0; odd -= 2) series = series * ratio * ratio + 2.0 / odd;
  return series * ratio + halvings * 0x1.62e42fefa39efp-1;
}

// Returns an element of normal(key, shape, float32), within rounding. That is the inverse error
// function of a uniform draw, by the two polynomials of Giles (2010) that XLA uses.
static inline float shoal_key_normal(shoal_key key, uint32_t index) {
  const double centre[] = {2.81022636e-08,  3.43273939e-07, -3.5233877e-06,
                           -4.39150654e-06, 0.00021858087,  -0.00125372503,
                           -0.00417768164,  0.246640727,    1.50140941};
  const double tails[] = {-0.000200214257, 0.000100950558, 0.00134934322,
                          -0.00367342844,  0.00573950773,  -0.0076224613,
                          0.00943887047,   1.00167406,     2.83297682};
  float x = shoal_key_uniform(key, index, -1 + 0x1p-24F, 1);
  double w = shoal_minus_log_(1 - (double)x * x);
  double argument = w < 5 ? w - 2.5 : sqrt(w) - 3;
  double polynomial = 0;
  for (int i = 0; i < 9; i++) polynomial = polynomial * argument + (w < 5 ? centre[i] : tails[i]);
  return (float)(0x1.6a09e667f3bcdp+0 * polynomial * x);
}

//---------------------------------------- weighted choice ----------------------------------------

// Replaces float32 weights with their running sums, rounded as by jnp.cumsum on a CPU.
//
// XLA sums each block of 16 from zero, scans the blocks' totals in the same way, and then adds to
// each element the sum before its block. Among thousands of weights, another order would now and
// then choose a neighbour.
static inline void shoal_running_sums(float* weights, uint32_t count) {
  enum { BLOCK = 16, LEVELS = 8 };
  float within[LEVELS] = {0};  // by level, the sum so far of the current block
  float before[LEVELS] = {0};  // and the sum of all before that block
  for (uint32_t first = 0; first < count; first += BLOCK) {
    float total = 0;
    for (uint32_t i = first; i < count && i - first < BLOCK; i++) {
      total += weights[i];
      weights[i] = total + before[0];
    }

    // a block's total is the next element of the level above, whose own block it may complete
    uint32_t blocks = first / BLOCK + 1;
    for (int level = 1; level < LEVELS; level++, blocks /= BLOCK) {
      within[level] += total;
      before[level - 1] = within[level] + before[level];
      if (blocks % BLOCK) break;
      total = within[level];
      within[level] = 0;
    }
  }
}

// Returns an element of choice(key, count, shape, p=weights), given the weights' running sums.
//
// Rounding may leave the sums out of order, so this bisects just as jnp.searchsorted does. The
// result is below `count`, or 0 if that is.
static inline uint32_t shoal_key_choice(shoal_key key, uint32_t index, const float* sums,
                                        uint32_t count) {
  if (!count) return 0;
  float drawn = sums[count - 1] * (1 - shoal_key_uniform(key, index, 0, 1));
  uint32_t low = 0;
  uint32_t high = count;
  for (uint32_t left = count; left; left /= 2) {
    uint32_t middle = low + (high - low) / 2;
    bool is_beyond = drawn > sums[middle];
    low = is_beyond ? middle : low;
    high = is_beyond ? high : middle;
  }
  return high < count ? high : count - 1;
}

//----------------------------------------- permutations ------------------------------------------

// The most items that JAX shuffles with one sort.
enum { SHOAL_MAX_PERMUTED = 1625 };

// Returns where an item goes in a shuffle. JAX sorts the items by random bits, and keeps ties in
// order.
static inline uint32_t shoal_sorted_place_(const uint32_t* bits, uint32_t count, uint32_t item) {
  uint32_t place = 0;
  for (uint32_t i = 0; i < count; i++)
    place += i < item ? bits[i] <= bits[item] : bits[i] < bits[item];
  return place;
}

// Writes permutation(key, count), which is also choice(key, count, (count,), replace=False), into
// `order`. `bits` is room for as many words. It takes quadratic time, and `count` may be up to
// SHOAL_MAX_PERMUTED.
static inline void shoal_key_permutation(shoal_key key, uint32_t* order, uint32_t* bits,
                                         uint32_t count) {
  shoal_key subkey = shoal_key_child(key, 1);
  for (uint32_t i = 0; i < count; i++) bits[i] = shoal_key_bits(subkey, i);
  for (uint32_t item = 0; item < count; item++)
    order[shoal_sorted_place_(bits, count, item)] = item;
}

#endif  // SHOAL_THREEFRY_H_
