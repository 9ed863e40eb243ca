// Craftax-Classic: the state of one game, and the words in which its rules are written.
//
// The player gathers, crafts and fights on a map of 64 by 64 blocks. Each kind of mob has a few
// slots. A slot whose mob is gone keeps its values, and goes on moving and drawing random numbers
// as in the reference, where an attack can even revive it.
//
// The state may be arbitrary bytes, so every index goes through the functions below. They index as
// JAX does, which the rules rely on at the map's edges.

#ifndef SHOAL_ENVS_CRAFTAX_CLASSIC_GAME_H_
#define SHOAL_ENVS_CRAFTAX_CLASSIC_GAME_H_

#include "envs/craftax/cells.h"
#include "envs/craftax/points.h"
#include "envs/craftax/rules.h"

enum { MAP_SIZE = 64, MAP_CELLS = MAP_SIZE * MAP_SIZE };
enum { MAX_ZOMBIES = 3, MAX_COWS = 3, MAX_SKELETONS = 2, MAX_ARROWS = 3, MAX_PLANTS = 10 };
enum { MAX_AMOUNT = 9 };  // of an item, and of health, food, drink and energy

// clang-format off
enum {
  BLOCK_INVALID, BLOCK_OUT_OF_BOUNDS, BLOCK_GRASS, BLOCK_WATER, BLOCK_STONE, BLOCK_TREE, BLOCK_WOOD,
  BLOCK_PATH, BLOCK_COAL, BLOCK_IRON, BLOCK_DIAMOND, BLOCK_TABLE, BLOCK_FURNACE, BLOCK_SAND,
  BLOCK_LAVA, BLOCK_PLANT, BLOCK_RIPE_PLANT, NUM_BLOCKS
};

enum {
  ACTION_NOOP, ACTION_LEFT, ACTION_RIGHT, ACTION_UP, ACTION_DOWN, ACTION_DO, ACTION_SLEEP,
  ACTION_PLACE_STONE, ACTION_PLACE_TABLE, ACTION_PLACE_FURNACE, ACTION_PLACE_PLANT,
  ACTION_MAKE_WOOD_PICKAXE, ACTION_MAKE_STONE_PICKAXE, ACTION_MAKE_IRON_PICKAXE,
  ACTION_MAKE_WOOD_SWORD, ACTION_MAKE_STONE_SWORD, ACTION_MAKE_IRON_SWORD, NUM_ACTIONS
};

// The materials come first, and then the tools in the order of the actions that make them.
enum {
  WOOD, STONE, COAL, IRON, DIAMOND, SAPLING, WOOD_PICKAXE, STONE_PICKAXE, IRON_PICKAXE, WOOD_SWORD,
  STONE_SWORD, IRON_SWORD, NUM_ITEMS
};

enum {
  COLLECT_WOOD, PLACE_TABLE, EAT_COW, COLLECT_SAPLING, COLLECT_DRINK, MAKE_WOOD_PICKAXE,
  MAKE_WOOD_SWORD, PLACE_PLANT, DEFEAT_ZOMBIE, COLLECT_STONE, PLACE_STONE, EAT_PLANT,
  DEFEAT_SKELETON, MAKE_STONE_PICKAXE, MAKE_STONE_SWORD, WAKE_UP, PLACE_FURNACE, COLLECT_COAL,
  COLLECT_IRON, COLLECT_DIAMOND, MAKE_IRON_PICKAXE, MAKE_IRON_SWORD, NUM_ACHIEVEMENTS
};
// clang-format on

typedef struct classic_mob {
  craftax_point position;
  int32_t health;
  int32_t is_present;  // the reference's `mask`
  int32_t cooldown;    // steps until it may attack
} classic_mob;

typedef struct classic_game {
  craftax_point position;
  int32_t direction;  // the last action that moved or turned the player
  int32_t health, food, drink, energy;

  // Counters that change health, food, drink and energy when they pass a bound.
  float recover, hunger, thirst, fatigue;

  float light_level;
  int32_t timestep;
  int32_t inventory[NUM_ITEMS];

  classic_mob zombies[MAX_ZOMBIES];
  classic_mob cows[MAX_COWS];
  classic_mob skeletons[MAX_SKELETONS];
  classic_mob arrows[MAX_ARROWS];
  craftax_point arrow_directions[MAX_ARROWS];

  craftax_point plant_positions[MAX_PLANTS];
  int32_t plant_ages[MAX_PLANTS];
  uint8_t is_growing[MAX_PLANTS];

  uint8_t is_sleeping;
  uint8_t achievements[NUM_ACHIEVEMENTS];

  // The cells that mobs block. It does not follow from their slots, as a revived mob is not in it.
  uint64_t mob_map[MAP_SIZE];
  uint8_t map[MAP_SIZE][MAP_SIZE];
} classic_game;

// The reference's EnvParams, as one env has them, and the calling thread's scratch memory.
typedef struct classic_params {
  float day_length;
  bool always_diamond;
  int32_t zombie_health, cow_health, skeleton_health;
  int32_t despawn_distance;
  float cow_chance, zombie_base_chance, zombie_night_chance, skeleton_chance;
  craftax_scratch* scratch;
} classic_params;

//-------------------------------------------- points ---------------------------------------------

// Returns the Manhattan distance from the player.
static inline int32_t distance_to(const classic_game* game, craftax_point at) {
  return steps_between(at, game->position);
}

static inline craftax_point faced_cell(const classic_game* game) {
  return add_points(game->position, step_of(game->direction));
}

//-------------------------------------------- the map --------------------------------------------

static inline bool is_on_map(craftax_point at) {
  return is_within(at, MAP_SIZE);
}

static inline uint8_t block_at(const classic_game* game, craftax_point at) {
  return game->map[craftax_read_index(at.row, MAP_SIZE)][craftax_read_index(at.column, MAP_SIZE)];
}

static inline void set_block(classic_game* game, craftax_point at, uint8_t block) {
  craftax_put_block((uint8_t*)game->map, MAP_SIZE, at, block);
}

static inline void set_mob_map(classic_game* game, craftax_point at, bool is_blocked) {
  at = craftax_written_cell(at, MAP_SIZE);
  if (!is_on_map(at)) return;
  game->mob_map[at.row] &= ~((uint64_t)1 << at.column);
  game->mob_map[at.row] |= (uint64_t)is_blocked << at.column;
}

static inline bool is_solid(uint8_t block) {
  const uint32_t solid = 1 << BLOCK_WATER | 1 << BLOCK_STONE | 1 << BLOCK_TREE | 1 << BLOCK_COAL |
                         1 << BLOCK_IRON | 1 << BLOCK_DIAMOND | 1 << BLOCK_TABLE |
                         1 << BLOCK_FURNACE | 1 << BLOCK_PLANT | 1 << BLOCK_RIPE_PLANT;
  return block < NUM_BLOCKS && solid >> block & 1;
}

// Returns whether a cell is on the map, and has neither a mob nor the player.
static inline bool is_vacant(const classic_game* game, craftax_point at) {
  return is_on_map(at) && !(game->mob_map[at.row] >> at.column & 1) &&
         !is_same_point(at, game->position);
}

static inline bool is_walkable(const classic_game* game, craftax_point at) {
  if (!is_vacant(game, at)) return false;
  uint8_t block = game->map[at.row][at.column];
  return !is_solid(block) && block != BLOCK_LAVA;
}

//------------------------------------------- the rest --------------------------------------------

// Returns an amount, or the most that the player can have.
static inline int32_t capped(int32_t amount) {
  return amount < MAX_AMOUNT ? amount : MAX_AMOUNT;
}

// Returns the first slot that has no mob, or NULL.
static inline classic_mob* find_free_slot(classic_mob* mobs, int count) {
  for (int i = 0; i < count; i++) {
    if (!mobs[i].is_present) return &mobs[i];
  }
  return NULL;
}

// Does `key, subkey = split(key)`, and returns uniform(subkey).
static inline float draw_uniform(shoal_key* key) {
  return shoal_key_uniform(shoal_key_split(key), 0, 0, 1);
}

#endif  // SHOAL_ENVS_CRAFTAX_CLASSIC_GAME_H_
