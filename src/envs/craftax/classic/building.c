// Placing blocks, and the growth of the plants among them.

#include "envs/craftax/classic/systems.h"

// A block that the player can place, for an amount of an item.
typedef struct building {
  uint8_t block;
  int item;
  int32_t cost;
  int achievement;
} building;

static const building buildings[NUM_ACTIONS] = {
    [ACTION_PLACE_STONE] = {BLOCK_STONE, STONE, 1, PLACE_STONE},
    [ACTION_PLACE_TABLE] = {BLOCK_TABLE, WOOD, 2, PLACE_TABLE},
    [ACTION_PLACE_FURNACE] = {BLOCK_FURNACE, STONE, 1, PLACE_FURNACE},
    [ACTION_PLACE_PLANT] = {BLOCK_PLANT, SAPLING, 1, PLACE_PLANT},
};

static bool can_replace(uint8_t block, uint8_t ground) {
  if (block == BLOCK_PLANT) return ground == BLOCK_GRASS;
  return !is_solid(ground) || (block == BLOCK_STONE && ground == BLOCK_WATER);
}

// Gives a new plant the first free slot. Without one, it never ripens.
static void start_growing(classic_game* game, craftax_point at) {
  for (int slot = 0; slot < MAX_PLANTS; slot++) {
    if (game->is_growing[slot]) continue;
    game->plant_positions[slot] = at;
    game->plant_ages[slot] = 0;
    game->is_growing[slot] = true;
    return;
  }
}

void shoal_classic_place(classic_game* game, int32_t action) {
  const building* wanted = &buildings[action];
  if (!wanted->cost || game->inventory[wanted->item] < wanted->cost) return;
  craftax_point at = faced_cell(game);
  if (!is_vacant(game, at) || !can_replace(wanted->block, block_at(game, at))) return;

  set_block(game, at, wanted->block);
  game->inventory[wanted->item] -= wanted->cost;
  game->achievements[wanted->achievement] = true;
  if (wanted->block == BLOCK_PLANT) start_growing(game, at);
}

void shoal_classic_grow_plants(classic_game* game) {
  for (int slot = 0; slot < MAX_PLANTS; slot++) {
    int32_t age = game->is_growing[slot] ? game->plant_ages[slot] + 1 : 0;
    game->plant_ages[slot] = age;
    if (age >= RIPE_AGE) set_block(game, game->plant_positions[slot], BLOCK_RIPE_PLANT);
  }
}
