// The functions of threefry.h over whole arrays, for test_threefry.py to call.

#include "shoal/threefry.h"

void seeded(const shoal_seed* seed, shoal_key* key) {
  *key = shoal_key_seeded(*seed);
}

void split(shoal_key* key, shoal_key* subkey) {
  *subkey = shoal_key_split(key);
}

void fold_in(const shoal_key* key, uint32_t data, shoal_key* folded) {
  *folded = shoal_key_fold_in(*key, data);
}

void children(const shoal_key* key, uint32_t count, shoal_key* out) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_child(*key, i);
}

void bits(const shoal_key* key, uint32_t count, uint32_t* out) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_bits(*key, i);
}

void uniform(const shoal_key* key, uint32_t count, float* out, const float* range) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_uniform(*key, i, range[0], range[1]);
}

void bernoulli(const shoal_key* key, uint32_t count, bool* out, const float* chance) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_bernoulli(*key, i, *chance);
}

void randint(const shoal_key* key, uint32_t count, int32_t* out, const int32_t* range) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_randint(*key, i, range[0], range[1]);
}

void normal(const shoal_key* key, uint32_t count, float* out) {
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_normal(*key, i);
}

// Leaves the running sums in `weights`.
void choice(const shoal_key* key, uint32_t count, uint32_t* out, float* weights, uint32_t size) {
  shoal_running_sums(weights, size);
  for (uint32_t i = 0; i < count; i++) out[i] = shoal_key_choice(*key, i, weights, size);
}

void permutation(const shoal_key* key, uint32_t count, uint32_t* out) {
  uint32_t room[SHOAL_MAX_PERMUTED];
  shoal_key_permutation(*key, out, room, count);
}
