// The random numbers of the mobs' turns.
//
// The reference splits the mobs' keys from one chain, which does not depend on the game. So all
// eight mobs' draws are made at once, in the lanes of a vector.

#include "envs/craftax/classic/systems.h"

// For each mob, the key that the reference would split for one of its draws.
typedef struct parent_keys {
  uint32_t words[2][NUM_WALKERS];
} parent_keys;

// Gives a key to a mob, and returns the next in the chain.
static inline shoal_key deal(shoal_key key, parent_keys* parents, int mob) {
  parents->words[0][mob] = key.words[0];
  parents->words[1][mob] = key.words[1];
  return shoal_key_child(key, 0);
}

__attribute__((always_inline)) static inline shoal_key subkey_of(const parent_keys* parents,
                                                                 int mob) {
  return shoal_key_child((shoal_key){{parents->words[0][mob], parents->words[1][mob]}}, 1);
}

void SHOAL_VARIANT(shoal_classic_draw_for_mobs)(shoal_key key, classic_mob_draws* draws) {
  parent_keys wander = {0};
  parent_keys axis = {0};
  parent_keys intent = {0};
  key = shoal_key_child(key, 0);
  for (int mob = 0; mob < FIRST_COW; mob++) {
    key = deal(deal(deal(key, &wander, mob), &axis, mob), &intent, mob);
    key = shoal_key_child(key, 1);
  }
  key = shoal_key_child(key, 0);
  for (int mob = FIRST_COW; mob < FIRST_SKELETON; mob++) key = deal(key, &wander, mob);
  key = shoal_key_child(key, 0);
  for (int mob = FIRST_SKELETON; mob < NUM_WALKERS; mob++) {
    key = deal(deal(deal(key, &wander, mob), &axis, mob), &intent, mob);
  }

  for (int mob = 0; mob < NUM_WALKERS; mob++) {
    // randint takes these bits' remainder, if its count is a power of two
    draws->wander[mob] = shoal_key_bits(shoal_key_child(subkey_of(&wander, mob), 1), 0);
    draws->axis[mob] = shoal_key_uniform(subkey_of(&axis, mob), 0, 0, 1);
    draws->intent[mob] = shoal_key_uniform(subkey_of(&intent, mob), 0, 0, 1);
  }
}
