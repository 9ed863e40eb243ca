// The action DO, on the cell that the player faces: a mob there is attacked, and otherwise the
// block is mined, drunk or eaten.

#include "envs/craftax/classic/systems.h"

enum { BARE_HANDS = -1, COW_FOOD = 6, PLANT_FOOD = 4 };

static const float sapling_chance = 0.1F;

// A block that gives an item to a player who has a tool, and leaves another block.
typedef struct deposit {
  uint8_t leaves;
  int tool;
  int item;
  int achievement;
} deposit;

static const deposit deposits[NUM_BLOCKS] = {
    [BLOCK_TREE] = {BLOCK_GRASS, BARE_HANDS, WOOD, COLLECT_WOOD},
    [BLOCK_STONE] = {BLOCK_PATH, WOOD_PICKAXE, STONE, COLLECT_STONE},
    [BLOCK_COAL] = {BLOCK_PATH, WOOD_PICKAXE, COAL, COLLECT_COAL},
    [BLOCK_IRON] = {BLOCK_PATH, STONE_PICKAXE, IRON, COLLECT_IRON},
    [BLOCK_DIAMOND] = {BLOCK_PATH, IRON_PICKAXE, DIAMOND, COLLECT_DIAMOND},
};

static void collect(classic_game* game, int item, int achievement) {
  game->inventory[item] = capped(game->inventory[item] + 1);
  game->achievements[achievement] = true;
}

static void eat(classic_game* game, int32_t food) {
  game->food = capped(game->food + food);
  game->hunger = 0;
}

//-------------------------------------------- attacks --------------------------------------------

// Returns the damage of the player's best kind of sword. Several of a kind add up.
static int32_t attack_damage(const classic_game* game) {
  const int32_t damages[] = {2 * game->inventory[WOOD_SWORD], 3 * game->inventory[STONE_SWORD],
                             5 * game->inventory[IRON_SWORD]};
  int32_t best = 1;
  for (int i = 0; i < 3; i++) best = damages[i] > best ? damages[i] : best;
  return best;
}

// Attacks the first mob of one kind in the faced cell, and returns whether there was one.
//
// As in the reference, every slot with health then has a mob, even if that had despawned. With no
// mob in the cell, the first slot's counts as killed if it had no health.
static bool attack(classic_game* game, classic_mob* mobs, int count, int achievement) {
  craftax_point at = faced_cell(game);
  int hit = 0;
  while (hit < count && !(mobs[hit].is_present && is_same_point(mobs[hit].position, at))) hit++;
  classic_mob* target = &mobs[hit < count ? hit : 0];
  if (hit < count) target->health -= attack_damage(game);

  if (target->is_present && target->health <= 0) {
    set_mob_map(game, at, false);
    game->achievements[achievement] = true;
    if (achievement == EAT_COW) eat(game, COW_FOOD);
  }
  for (int i = 0; i < count; i++) mobs[i].is_present = mobs[i].health > 0;
  return hit < count;
}

//-------------------------------------------- blocks ---------------------------------------------

// Eats a plant's fruit, which then grows again. A plant without a slot sets back the first slot's.
static void harvest(classic_game* game, craftax_point at) {
  int slot = 0;
  while (slot < MAX_PLANTS && !is_same_point(game->plant_positions[slot], at)) slot++;
  game->plant_ages[slot < MAX_PLANTS ? slot : 0] = 0;
  set_block(game, at, BLOCK_PLANT);
  eat(game, PLANT_FOOD);
  game->achievements[EAT_PLANT] = true;
}

static void drink(classic_game* game) {
  game->drink = capped(game->drink + 1);
  game->thirst = 0;
  game->achievements[COLLECT_DRINK] = true;
}

static void mine(classic_game* game, craftax_point at, const deposit* found) {
  if (!found->leaves || (found->tool != BARE_HANDS && !game->inventory[found->tool])) return;
  set_block(game, at, found->leaves);
  collect(game, found->item, found->achievement);
}

void shoal_classic_interact(classic_game* game, shoal_key key) {
  bool has_hit = attack(game, game->zombies, MAX_ZOMBIES, DEFEAT_ZOMBIE);
  has_hit |= attack(game, game->cows, MAX_COWS, EAT_COW);
  has_hit |= attack(game, game->skeletons, MAX_SKELETONS, DEFEAT_SKELETON);
  craftax_point at = faced_cell(game);
  if (has_hit || !is_on_map(at)) return;

  uint8_t block = block_at(game, at);
  if (block == BLOCK_GRASS) {
    if (draw_uniform(&key) < sapling_chance) collect(game, SAPLING, COLLECT_SAPLING);
  } else if (block == BLOCK_WATER) {
    drink(game);
  } else if (block == BLOCK_RIPE_PLANT) {
    harvest(game, at);
  } else if (block < NUM_BLOCKS) {
    mine(game, at, &deposits[block]);
  }
}
