// What a chest holds: by chance torches, an ore, potions, arrows and a tool. The first chest that
// is opened in the dungeon also has the bow, and the first in the sewers and in the vault a book.

#include "envs/craftax/full/systems.h"

// The draws, in the order in which their keys are split off the chest's.
// clang-format off
enum {
  HAS_TORCHES, TORCH_COUNT,
  HAS_ORE, ORE_KIND, ORE_COUNT,
  HAS_POTIONS, POTION_COLOUR, POTION_COUNT,
  HAS_ARROWS, ARROW_COUNT,
  HAS_TOOL, TOOL_KIND, PICKAXE_LEVEL, SWORD_LEVEL,
  NUM_DRAWS
};
// clang-format on

static int32_t draw_between(shoal_key key, int32_t low, int32_t high) {
  return shoal_key_randint(key, 0, low, high + 1);
}

static void loot_ore(int32_t* inventory, const shoal_key* keys) {
  static const uint8_t ores[] = {HELD_COAL, HELD_IRON, HELD_DIAMOND, HELD_SAPPHIRE, HELD_RUBY};
  static const uint8_t largest_counts[] = {3, 2, 1, 1, 1};
  float weights[] = {0.3F, 0.3F, 0.15F, 0.125F, 0.125F};
  uint32_t kind = choose_weighted(keys[ORE_KIND], weights, sizeof ores);
  inventory[ores[kind]] += draw_between(keys[ORE_COUNT], 1, largest_counts[kind]);
}

static void loot_tool(int32_t* inventory, const shoal_key* keys) {
  float weights[] = {0.4F, 0.3F, 0.2F, 0.1F};
  bool is_sword = draw_between(keys[TOOL_KIND], 0, 1);
  uint32_t level = 1 + choose_weighted(keys[is_sword ? SWORD_LEVEL : PICKAXE_LEVEL], weights, 4);
  int32_t* tool = &inventory[is_sword ? HELD_SWORD : HELD_PICKAXE];
  *tool = most(*tool, (int32_t)level);
}

void shoal_full_loot(game* self, shoal_key key) {
  shoal_key keys[NUM_DRAWS];
  for (int i = 0; i < NUM_DRAWS; i++) keys[i] = shoal_key_split(&key);

  int32_t* inventory = self->inventory;
  if (draw_unit(keys[HAS_TORCHES]) < 0.6F) {
    inventory[HELD_TORCHES] += draw_between(keys[TORCH_COUNT], 4, 7);
  }
  if (draw_unit(keys[HAS_ORE]) < 0.6F) loot_ore(inventory, keys);
  if (draw_unit(keys[HAS_POTIONS]) < 0.5F) {
    int32_t colour = draw_between(keys[POTION_COLOUR], 0, NUM_POTIONS - 1);
    inventory[HELD_POTIONS + colour] += draw_between(keys[POTION_COUNT], 1, 2);
  }
  if (draw_unit(keys[HAS_ARROWS]) < 0.25F) {
    inventory[HELD_ARROWS] += draw_between(keys[ARROW_COUNT], 1, 4);
  }
  if (draw_unit(keys[HAS_TOOL]) < 0.2F) loot_tool(inventory, keys);

  if (self->has_opened_chest[floor_of(self)]) return;
  if (self->floor == DUNGEON) inventory[HELD_BOW] = 1;
  if (self->floor == SEWERS || self->floor == VAULT) inventory[HELD_BOOKS]++;
}
