// The action DO: attacking, mining, drinking, eating, opening a chest and wounding the boss.

#include "envs/craftax/full/systems.h"

enum { NOTHING = NUM_HOLDINGS, PLANT_FOOD = 4 };

static const float sapling_chance = 0.1F;

// What mining a block takes and gives. A block that leaves INVALID cannot be mined.
static const struct {
  uint8_t leaves;
  uint8_t gives;
  uint8_t pickaxe;  // the level needed
} mining[NUM_BLOCKS] = {
    [TREE] = {GRASS, HELD_WOOD, 0},          [FIRE_TREE] = {FIRE_GRASS, HELD_WOOD, 0},
    [ICE_SHRUB] = {ICE_GRASS, HELD_WOOD, 0}, [CRAFTING_TABLE] = {PATH, NOTHING, 0},
    [FURNACE] = {PATH, NOTHING, 0},          [STONE] = {PATH, HELD_STONE, 1},
    [STALAGMITE] = {PATH, HELD_STONE, 1},    [COAL] = {PATH, HELD_COAL, 1},
    [IRON] = {PATH, HELD_IRON, 2},           [DIAMOND] = {PATH, HELD_DIAMOND, 3},
    [SAPPHIRE] = {PATH, HELD_SAPPHIRE, 4},   [RUBY] = {PATH, HELD_RUBY, 4},
};

static void mine(game* self, point at, uint8_t block) {
  if (block >= NUM_BLOCKS || mining[block].leaves == INVALID) return;
  if (self->inventory[HELD_PICKAXE] < mining[block].pickaxe) return;
  put_block(terrain_of(self), at, mining[block].leaves);
  if (mining[block].gives != NOTHING) self->inventory[mining[block].gives]++;
}

static void drink(game* self) {
  self->drink = least(self->drink + 1, max_need(self));
  self->counters[THIRST] = 0;
  achieve(self, COLLECTED_DRINK);
}

// Eats the fruit of a plant, which starts to grow again. If no slot has it, the first does so.
static void harvest(game* self, point at) {
  int found = 0;
  for (int slot = NUM_PLANTS - 1; slot >= 0; slot--) {
    if (is_same_point(self->plants[slot].at, at)) found = slot;
  }
  self->plants[found].age = 0;
  put_block(terrain_of(self), at, PLANT);
  eat(self, PLANT_FOOD);
  achieve(self, ATE_PLANT);
}

static void use_block(game* self, point at, uint8_t block, shoal_key key) {
  switch (block) {
    case GRASS:
      self->inventory[HELD_SAPLING] += draw_unit(nth_subkey(key, 0)) < sapling_chance;
      break;
    case WATER:
    case FOUNTAIN: drink(self); break;
    case RIPE_PLANT: harvest(self, at); break;
    case CHEST:
      put_block(terrain_of(self), at, PATH);
      shoal_full_loot(self, nth_subkey(key, 1));
      achieve(self, OPENED_CHEST);
      break;
    default: mine(self, at, block);
  }
}

void shoal_full_interact(game* self, shoal_key key) {
  point at = faced_place(self);
  uint8_t block = block_at(self, at);
  bool is_reached = !shoal_full_strike(self, at) && is_on_map(at);
  if (is_reached) use_block(self, at, block, key);

  // the reference counts these two even for a block that was not reached, as across the map's edge
  if (block == CHEST) self->has_opened_chest[floor_of(self)] = 1;
  if (block == NECROMANCER && is_fighting_boss(self) && is_boss_vulnerable(self)) {
    self->boss_wounds++;
    self->wave_steps_left = WAVE_STEPS;
    if (is_reached) achieve(self, DAMAGED_NECROMANCER);
  }
}
