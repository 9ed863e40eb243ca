#include "base/legacy_random.h"

#include <math.h>

// Bounds the rejection loops. State may be arbitrary bytes, and an all-zero MT19937 yields only 0.
enum { MAX_TRIES = 1000 };

// Seeds MT19937 from an array of words, by Matsumoto and Nishimura's init_by_array.
static void seed_from_words(shoal_twister* twister, const uint32_t* key, uint32_t count) {
  shoal_twister_seed(twister, 19650218);
  uint32_t* words = twister->words;
  for (uint32_t step = 0, at = 1; step < 2 * SHOAL_TWISTER_WORDS - 1; step++) {
    uint32_t folded = words[at - 1] ^ words[at - 1] >> 30;
    words[at] = step < SHOAL_TWISTER_WORDS
                    ? (words[at] ^ folded * 1664525) + key[step % count] + step % count
                    : (words[at] ^ folded * 1566083941) - at;
    if (++at < SHOAL_TWISTER_WORDS) continue;
    words[0] = words[SHOAL_TWISTER_WORDS - 1];
    at = 1;
  }
  words[0] = 0x80000000;
}

void shoal_legacy_seed(shoal_legacy_random* random, shoal_seed seed) {
  uint32_t key[] = {(uint32_t)seed.low, (uint32_t)(seed.low >> 32), (uint32_t)seed.high,
                    (uint32_t)(seed.high >> 32)};
  uint32_t count = 4;
  while (count > 1 && !key[count - 1]) count--;
  if (count == 1) {
    shoal_twister_seed(&random->twister, key[0]);
  } else {
    seed_from_words(&random->twister, key, count);
  }
  random->has_spare = 0;
  random->spare = 0;
}

double shoal_legacy_uniform(shoal_legacy_random* random, double low, double high) {
  double upper = shoal_twister_bits(&random->twister) >> 5;
  double lower = shoal_twister_bits(&random->twister) >> 6;
  return low + (high - low) * ((upper * 0x1p26 + lower) * 0x1p-53);
}

// Marsaglia's polar method.
double shoal_legacy_normal(shoal_legacy_random* random) {
  random->has_spare = !random->has_spare;
  if (!random->has_spare) return random->spare;
  for (int tries = 0; tries < MAX_TRIES; tries++) {
    double x = shoal_legacy_uniform(random, -1, 1);
    double y = shoal_legacy_uniform(random, -1, 1);
    double squared = x * x + y * y;
    if (squared >= 1 || squared == 0) continue;
    double scale = sqrt(-2 * log(squared) / squared);
    random->spare = scale * x;
    return scale * y;
  }
  return 0;
}

uint32_t shoal_legacy_below(shoal_legacy_random* random, uint32_t end) {
  for (int tries = 0; end > 1 && tries < MAX_TRIES; tries++) {
    uint32_t drawn = shoal_twister_bits(&random->twister) & UINT32_MAX >> __builtin_clz(end - 1);
    if (drawn < end) return drawn;
  }
  return 0;
}
