// A Mersenne Twister (MT19937) per env, as state column 1. Catch and NChain need one, because
// EnvPool's versions draw from a std::mt19937.

#ifndef SHOAL_ENVS_TOY_TEXT_TWISTER_COLUMN_H_
#define SHOAL_ENVS_TOY_TEXT_TWISTER_COLUMN_H_

#include "shoal/env.h"
#include "shoal/twister.h"

static const shoal_part twister_parts[] = {
    {"next", SHOAL_UINT32, offsetof(shoal_twister, next), 1},
    {"words", SHOAL_UINT32, offsetof(shoal_twister, words), SHOAL_TWISTER_WORDS},
    {NULL}};

#define TWISTER_COLUMN \
  { "twister", SHOAL_UINT8, {sizeof(shoal_twister)}, .parts = twister_parts }

static inline shoal_twister* twister_of(const shoal_data* data, size_t row) {
  return (shoal_twister*)data->state[1] + row;
}

// Seeds an env's twister. EnvPool's seeds have 32 bits; a longer one is hashed, so that all of its
// bits count.
static inline void seed_twister(const shoal_data* data, size_t row, shoal_seed seed) {
  uint32_t word = (uint32_t)seed.low;
  if (seed.high || seed.low > UINT32_MAX) shoal_seed_expand(seed, &word, 1);
  shoal_twister_seed(twister_of(data, row), word);
}

#endif  // SHOAL_ENVS_TOY_TEXT_TWISTER_COLUMN_H_
