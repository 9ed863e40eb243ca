// Crafting tools, armour, arrows and torches beside a crafting table.

#include "envs/craftax/full/systems.h"

enum { NUM_MATERIALS = HELD_DIAMOND + 1 };

typedef struct recipe {
  uint8_t makes;  // a place in the inventory
  uint8_t level;  // of a tool or a piece of armour, which must be better than the one held
  uint8_t count;  // or how many it adds
  uint8_t costs[NUM_MATERIALS];  // wood, stone, coal, iron and diamond; iron needs a furnace too
} recipe;

static const recipe recipes[NUM_ACTIONS] = {
    [MAKE_WOOD_PICKAXE] = {HELD_PICKAXE, .level = 1, .costs = {1, 0, 0, 0, 0}},
    [MAKE_STONE_PICKAXE] = {HELD_PICKAXE, .level = 2, .costs = {1, 1, 0, 0, 0}},
    [MAKE_IRON_PICKAXE] = {HELD_PICKAXE, .level = 3, .costs = {1, 1, 1, 1, 0}},
    [MAKE_DIAMOND_PICKAXE] = {HELD_PICKAXE, .level = 4, .costs = {1, 0, 0, 0, 3}},
    [MAKE_WOOD_SWORD] = {HELD_SWORD, .level = 1, .costs = {1, 0, 0, 0, 0}},
    [MAKE_STONE_SWORD] = {HELD_SWORD, .level = 2, .costs = {1, 1, 0, 0, 0}},
    [MAKE_IRON_SWORD] = {HELD_SWORD, .level = 3, .costs = {1, 1, 1, 1, 0}},
    [MAKE_DIAMOND_SWORD] = {HELD_SWORD, .level = 4, .costs = {1, 0, 0, 0, 2}},
    [MAKE_IRON_ARMOUR] = {HELD_ARMOUR, .level = 1, .costs = {0, 0, 3, 3, 0}},
    [MAKE_DIAMOND_ARMOUR] = {HELD_ARMOUR, .level = 2, .costs = {0, 0, 0, 0, 3}},
    [MAKE_ARROW] = {HELD_ARROWS, .count = 2, .costs = {1, 1, 0, 0, 0}},
    [MAKE_TORCH] = {HELD_TORCHES, .count = 4, .costs = {1, 0, 1, 0, 0}},
};

// Returns whether a block is in one of the eight cells around the player.
static bool is_beside(const game* self, uint8_t block) {
  return craftax_is_beside(self->terrains[floor_of(self)].blocks, SIDE, self->position, block);
}

static bool has_means(const game* self, const recipe* wanted) {
  for (int i = 0; i < NUM_MATERIALS; i++) {
    if (self->inventory[i] < wanted->costs[i]) return false;
  }
  return is_beside(self, CRAFTING_TABLE) && (!wanted->costs[HELD_IRON] || is_beside(self, FURNACE));
}

// Returns the first place in the inventory that a recipe would improve, or NULL.
static int32_t* find_room(game* self, const recipe* wanted) {
  int places = wanted->makes == HELD_ARMOUR ? NUM_ARMOUR_PIECES : 1;
  for (int i = wanted->makes; i < wanted->makes + places; i++) {
    if (self->inventory[i] < (wanted->level ? wanted->level : MOST_HELD))
      return &self->inventory[i];
  }
  return NULL;
}

void shoal_full_craft(game* self, int32_t action) {
  const recipe* wanted = &recipes[action];
  int32_t* held = find_room(self, wanted);
  if (!held || !has_means(self, wanted)) return;

  for (int i = 0; i < NUM_MATERIALS; i++) self->inventory[i] -= wanted->costs[i];
  *held = wanted->level ? wanted->level : *held + wanted->count;
  if (action == MAKE_IRON_ARMOUR) achieve(self, MADE_IRON_ARMOUR);
  if (action == MAKE_DIAMOND_ARMOUR) achieve(self, MADE_DIAMOND_ARMOUR);
}
