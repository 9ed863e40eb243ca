// MT19937, the 32-bit Mersenne Twister. Equal seeds give the draws of C++'s std::mt19937.

#ifndef SHOAL_TWISTER_H_
#define SHOAL_TWISTER_H_

#include <stdint.h>

enum { SHOAL_TWISTER_WORDS = 624 };

typedef struct shoal_twister {
  uint32_t next;  // the index of the word for the next draw
  uint32_t words[SHOAL_TWISTER_WORDS];
} shoal_twister;

static inline void shoal_twister_seed(shoal_twister* twister, uint32_t seed) {
  twister->next = 0;
  for (uint32_t i = 0; i < SHOAL_TWISTER_WORDS; i++) {
    twister->words[i] = seed;
    seed = 1812433253 * (seed ^ seed >> 30) + i + 1;
  }
}

// Returns the next 32 random bits. Each draw regenerates one word of the state, where the usual
// implementation regenerates all 624 at once; the outputs are the same.
static inline uint32_t shoal_twister_bits(shoal_twister* twister) {
  uint32_t* words = twister->words;
  uint32_t at = twister->next % SHOAL_TWISTER_WORDS;
  twister->next = (at + 1) % SHOAL_TWISTER_WORDS;
  uint32_t joined = (words[at] & 0x80000000) | (words[twister->next] & 0x7FFFFFFF);
  words[at] = words[(at + 397) % SHOAL_TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF;

  // tempering
  uint32_t bits = words[at] ^ words[at] >> 11;
  bits ^= bits << 7 & 0x9D2C5680;
  bits ^= bits << 15 & 0xEFC60000;
  return bits ^ bits >> 18;
}

#endif  // SHOAL_TWISTER_H_
