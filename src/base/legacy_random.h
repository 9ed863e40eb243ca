// NumPy's RandomState. Equal seeds give its draws.

#ifndef SHOAL_BASE_LEGACY_RANDOM_H_
#define SHOAL_BASE_LEGACY_RANDOM_H_

#include "shoal/twister.h"
#include "shoal/types.h"

typedef struct shoal_legacy_random {
  shoal_twister twister;
  uint32_t has_spare;  // normals come in pairs
  double spare;
} shoal_legacy_random;

// RandomState takes no integer of 2^32 or more. Such a seed counts as the list of its 32-bit words.
void shoal_legacy_seed(shoal_legacy_random* random, shoal_seed seed);

double shoal_legacy_uniform(shoal_legacy_random* random, double low, double high);
double shoal_legacy_normal(shoal_legacy_random* random);

// Returns randint(end).
uint32_t shoal_legacy_below(shoal_legacy_random* random, uint32_t end);

#endif  // SHOAL_BASE_LEGACY_RANDOM_H_
