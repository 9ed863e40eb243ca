// NumPy's legacy generator, RandomState, which is built on MT19937. Equal seeds give NumPy's draws.

#ifndef SHOAL_BASE_LEGACY_RANDOM_H_
#define SHOAL_BASE_LEGACY_RANDOM_H_

#include "shoal/twister.h"
#include "shoal/types.h"

typedef struct shoal_legacy_random {
  shoal_twister twister;
  uint32_t has_spare;  // normals are generated in pairs, and `spare` holds the second
  double spare;
} shoal_legacy_random;

// Seeds the generator as RandomState(seed) does. NumPy refuses an integer of 2^32 or more, so such
// a seed is treated as the list of its 32-bit words, lowest first.
void shoal_legacy_seed(shoal_legacy_random* random, shoal_seed seed);

// These return what RandomState's uniform(low, high) and standard_normal() would.
double shoal_legacy_uniform(shoal_legacy_random* random, double low, double high);
double shoal_legacy_normal(shoal_legacy_random* random);

// Returns what RandomState's randint(end) would: an integer from 0 to before `end`.
uint32_t shoal_legacy_below(shoal_legacy_random* random, uint32_t end);

#endif  // SHOAL_BASE_LEGACY_RANDOM_H_
