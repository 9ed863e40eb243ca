// Making tools, beside a crafting table.

#include "envs/craftax/classic/systems.h"

// A tool takes one each of the first `num_materials` items. Those with iron need a furnace too.
typedef struct recipe {
  int tool;
  int num_materials;
  int achievement;
} recipe;

static const recipe recipes[NUM_ACTIONS] = {
    [ACTION_MAKE_WOOD_PICKAXE] = {WOOD_PICKAXE, WOOD + 1, MAKE_WOOD_PICKAXE},
    [ACTION_MAKE_STONE_PICKAXE] = {STONE_PICKAXE, STONE + 1, MAKE_STONE_PICKAXE},
    [ACTION_MAKE_IRON_PICKAXE] = {IRON_PICKAXE, IRON + 1, MAKE_IRON_PICKAXE},
    [ACTION_MAKE_WOOD_SWORD] = {WOOD_SWORD, WOOD + 1, MAKE_WOOD_SWORD},
    [ACTION_MAKE_STONE_SWORD] = {STONE_SWORD, STONE + 1, MAKE_STONE_SWORD},
    [ACTION_MAKE_IRON_SWORD] = {IRON_SWORD, IRON + 1, MAKE_IRON_SWORD},
};

static bool is_beside(const classic_game* game, uint8_t block) {
  return craftax_is_beside((const uint8_t*)game->map, MAP_SIZE, game->position, block);
}

void shoal_classic_craft(classic_game* game, int32_t action) {
  const recipe* wanted = &recipes[action];
  if (!wanted->num_materials) return;
  for (int item = 0; item < wanted->num_materials; item++) {
    if (game->inventory[item] < 1) return;
  }
  if (!is_beside(game, BLOCK_TABLE)) return;
  if (wanted->num_materials > IRON && !is_beside(game, BLOCK_FURNACE)) return;

  for (int item = 0; item < wanted->num_materials; item++) game->inventory[item]--;
  game->inventory[wanted->tool] = capped(game->inventory[wanted->tool] + 1);
  game->achievements[wanted->achievement] = true;
}
