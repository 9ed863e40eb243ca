// The state of the full game of Craftax, and the questions that all its systems ask of it.
//
// The player goes down through nine floors of 48 by 48 cells. Only the player's floor changes in a
// step, apart from plants on the first. A floor's terrain is a function of the world's key, and is
// made when the player first needs it. systems.h lists the rules, and step.c gives their order.
//
// State may be any bytes. So every index is clamped where it is used, and these files are compiled
// with -fwrapv, under which integers wrap as XLA's do.

#ifndef SHOAL_ENVS_CRAFTAX_FULL_GAME_H_
#define SHOAL_ENVS_CRAFTAX_FULL_GAME_H_

#include "base/isa.h"
#include "envs/craftax/angles.h"
#include "envs/craftax/cells.h"
#include "envs/craftax/full/names.h"
#include "envs/craftax/points.h"
#include "envs/craftax/rules.h"
#include "shoal/lanes.h"

enum {
  SIDE = 48,
  NUM_CELLS = SIDE * SIDE,
  NUM_PLANTS = 10,
  NUM_SPELLS = 2,
  MOST_HELD = 99,
  KILLS_TO_CLEAR = 8,  // a floor's ladder down opens after this many monsters
  WAVE_STEPS = 7,      // how long the boss summons monsters after each wound
  WOUNDS_TO_WIN = 8,
  FULL_LIGHT = 250,  // a scale on which the reference's threshold of 0.05 lies between two steps
  FAINTEST_SEEN = 13,
};

// Where each class of mob starts among a floor's slots.
enum {
  FIRST_MELEE = 0,
  FIRST_PASSIVE = 3,
  FIRST_RANGED = 6,
  NUM_CREATURES = 8,
  FIRST_MOB_PROJECTILE = 8,
  FIRST_PLAYER_PROJECTILE = 11,
  NUM_SLOTS = 14,
};

typedef craftax_point point;

// A slot for a creature or a projectile. One that is not alive still moves and cools down, as in
// the reference: the next creature inherits the cooldown, and observation.c says why place matters.
typedef struct mob {
  point at;
  int32_t is_alive;
  int32_t type;
  int32_t cooldown;  // it may attack at 0 or less
  point heading;     // of a projectile
} mob;

typedef struct plant {
  point at;
  int32_t is_alive;
  int32_t age;
} plant;

// What is generated of one floor.
typedef struct terrain {
  point ladder_down;
  point ladder_up;
  uint8_t blocks[NUM_CELLS];
  uint8_t items[NUM_CELLS];
  uint8_t light[NUM_CELLS];  // up to FULL_LIGHT
} terrain;

// The sums that change food, drink, energy, health and mana when they pass a limit.
enum counter { RECOVERY, HUNGER, THIRST, FATIGUE, MANA_RECOVERY, NUM_COUNTERS };

typedef struct game {
  point position;
  int32_t floor;
  int32_t direction;  // LEFT to DOWN
  float health;
  int32_t food;
  int32_t drink;
  int32_t energy;
  int32_t mana;
  int32_t xp;
  int32_t attributes[NUM_ATTRIBUTES];
  float counters[NUM_COUNTERS];
  int32_t inventory[NUM_HOLDINGS];
  int32_t enchantments[NUM_ENCHANTED];
  int32_t boss_wounds;
  int32_t wave_steps_left;
  int32_t timestep;
  float daylight;
  int32_t kills[NUM_FLOORS];
  uint8_t is_sleeping;
  uint8_t is_resting;
  uint8_t knows_spell[NUM_SPELLS];
  uint8_t achievements[NUM_ACHIEVEMENTS];
  uint8_t has_opened_chest[NUM_FLOORS];
  uint8_t is_made[NUM_FLOORS];  // the terrain of any other floor is all zeros
  uint8_t padding[3];
  int32_t potion_effects[NUM_POTIONS];  // by colour
  shoal_key world_key;
  plant plants[NUM_PLANTS];
  mob mobs[NUM_FLOORS][NUM_SLOTS];
  float mob_health[NUM_FLOORS][NUM_SLOTS];  // a projectile's is not used
  terrain terrains[NUM_FLOORS];
} game;

// The reference's EnvParams, as one env has them, and the calling thread's scratch memory.
typedef struct params {
  const double* turns[CRAFTAX_NUM_NOISES];  // NULL, or a noise's angles for every landscape
  float day_length;
  int32_t despawn_distance;
  int32_t max_attribute;
  bool always_diamond;
  bool god_mode;
  craftax_scratch* scratch;
} params;

//-------------------------------------------- numbers --------------------------------------------

static inline int32_t least(int32_t a, int32_t b) {
  return a < b ? a : b;
}

static inline int32_t most(int32_t a, int32_t b) {
  return a > b ? a : b;
}

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
  return least(most(value, low), high);
}

// Returns a * b + c without rounding the product, where XLA fuses the two.
static inline float fused(float a, float b, float c) {
  return (float)((double)a * b + c);
}

//--------------------------------------------- draws ---------------------------------------------

// Returns what is left of a key after `count` times `key, subkey = split(key)`.
static inline shoal_key after_splits(shoal_key key, int count) {
  for (int i = 0; i < count; i++) key = shoal_key_child(key, 0);
  return key;
}

// Returns the subkey of the split after those, without computing the earlier subkeys.
static inline shoal_key nth_subkey(shoal_key key, int count) {
  return shoal_key_child(after_splits(key, count), 1);
}

// Returns choice(key, count, p=weights), which is 0 if all are. It overwrites the weights.
static inline uint32_t choose_weighted(shoal_key key, float* weights, uint32_t count) {
  shoal_running_sums(weights, count);
  return shoal_key_choice(key, 0, weights, count);
}

// Returns uniform(key), for a chance.
static inline float draw_unit(shoal_key key) {
  return shoal_key_uniform(key, 0, 0, 1);
}

//-------------------------------------------- places ---------------------------------------------

static inline bool is_on_map(point at) {
  return is_within(at, SIDE);
}

// Returns the cell of a place on the map.
static inline int cell_of(point at) {
  return at.row * SIDE + at.column;
}

static inline point place_of(uint32_t cell) {
  return (point){(int32_t)(cell / SIDE), (int32_t)(cell % SIDE)};
}

// Returns the cell that JAX reads for any place. Past the top or left edge lies the opposite one.
static inline int nearest_cell(point at) {
  return cell_of((point){craftax_read_index(at.row, SIDE), craftax_read_index(at.column, SIDE)});
}

//-------------------------------------------- blocks ---------------------------------------------

// A set of blocks.
#define BLOCK(block) (UINT64_C(1) << (block))
#define GRAVES (BLOCK(GRAVE) | BLOCK(GRAVE2) | BLOCK(GRAVE3))
#define OPEN_GROUND (BLOCK(GRASS) | BLOCK(PATH) | BLOCK(FIRE_GRASS) | BLOCK(ICE_GRASS))
#define SOLIDS                                                                               \
  (BLOCK(STONE) | BLOCK(TREE) | BLOCK(COAL) | BLOCK(IRON) | BLOCK(DIAMOND) |                 \
   BLOCK(CRAFTING_TABLE) | BLOCK(FURNACE) | BLOCK(PLANT) | BLOCK(RIPE_PLANT) | BLOCK(WALL) | \
   BLOCK(WALL_MOSS) | BLOCK(STALAGMITE) | BLOCK(RUBY) | BLOCK(SAPPHIRE) | BLOCK(CHEST) |     \
   BLOCK(FOUNTAIN) | BLOCK(FIRE_TREE) | BLOCK(FIRE_TABLE) | BLOCK(ICE_TABLE) | GRAVES |      \
   BLOCK(NECROMANCER))
#define WALKABLE (~(SOLIDS | BLOCK(WATER) | BLOCK(LAVA)))

static inline bool is_among(uint8_t block, uint64_t blocks) {
  return blocks >> (block & 63) & 1;
}

//--------------------------------------- the player's floor --------------------------------------

static inline int floor_of(const game* self) {
  return clamp(self->floor, 0, NUM_FLOORS - 1);
}

static inline terrain* terrain_of(game* self) {
  return &self->terrains[floor_of(self)];
}

static inline mob* mobs_of(game* self) {
  return self->mobs[floor_of(self)];
}

static inline uint8_t block_at(const game* self, point at) {
  return self->terrains[floor_of(self)].blocks[nearest_cell(at)];
}

static inline void put_block(terrain* land, point at, uint8_t block) {
  craftax_put_block(land->blocks, SIDE, at, block);
}

static inline point faced_place(const game* self) {
  return add_points(self->position, step_of(self->direction));
}

static inline int first_slot(enum mob_class kind) {
  static const uint8_t firsts[] = {FIRST_MELEE,          FIRST_PASSIVE,           FIRST_RANGED,
                                   FIRST_MOB_PROJECTILE, FIRST_PLAYER_PROJECTILE, NUM_SLOTS};
  return firsts[kind];
}

static inline enum mob_class class_of(int slot) {
  return (slot >= FIRST_PASSIVE) + (slot >= FIRST_RANGED) + (slot >= FIRST_MOB_PROJECTILE) +
         (slot >= FIRST_PLAYER_PROJECTILE);
}

static inline int type_of(const mob* one) {
  return clamp(one->type, 0, NUM_MOB_TYPES - 1);
}

// Returns a class's first slot without a live mob, or -1.
static inline int free_slot(const game* self, enum mob_class kind) {
  for (int slot = first_slot(kind); slot < first_slot(kind + 1); slot++) {
    if (!self->mobs[floor_of(self)][slot].is_alive) return slot;
  }
  return -1;
}

// Returns the slot of the live creature at a place, or -1. No two share a cell.
static inline int creature_at(const game* self, point at) {
  const mob* mobs = self->mobs[floor_of(self)];
  for (int slot = 0; slot < NUM_CREATURES; slot++) {
    if (is_same_point(mobs[slot].at, at) && mobs[slot].is_alive) return slot;
  }
  return -1;
}

// Returns whether a place is on the map, and has neither the player nor a creature.
static inline bool is_vacant(const game* self, point at) {
  return is_on_map(at) && !is_same_point(at, self->position) && creature_at(self, at) < 0;
}

// Returns whether something that moves over these blocks may step to a place.
static inline bool can_enter(const game* self, point at, uint64_t passable) {
  return is_among(block_at(self, at), passable) && is_vacant(self, at);
}

static inline bool is_cleared(const game* self) {
  return self->kills[floor_of(self)] >= KILLS_TO_CLEAR;
}

static inline bool is_fighting_boss(const game* self) {
  return self->floor == GRAVEYARD;
}

// Returns whether the boss's wave is over, and no monster is alive on the player's floor.
static inline bool is_boss_vulnerable(const game* self) {
  if (self->wave_steps_left > 0) return false;
  for (int slot = 0; slot < NUM_CREATURES; slot++) {
    if (class_of(slot) != PASSIVE && self->mobs[floor_of(self)][slot].is_alive) return false;
  }
  return true;
}

// Starts to load some bytes into the cache. A batch's observations evict its state in every step.
// A function that only prefetches must be inlined, or GCC takes it for pure and drops its calls.
SHOAL_INLINE void prefetch(const void* start, size_t bytes) {
  for (size_t i = 0; i < bytes; i += SHOAL_CACHE_LINE) __builtin_prefetch((const char*)start + i);
  __builtin_prefetch((const char*)start + bytes - 1);
}

//------------------------------------------ the player -------------------------------------------

// Returns how far an attribute is above its start.
static inline float bonus(const game* self, enum attribute which) {
  return (float)(self->attributes[which] - 1);
}

static inline float max_health(const game* self) {
  return (float)(8 + self->attributes[STRENGTH]);
}

// Returns the most food, drink or energy.
static inline int32_t max_need(const game* self) {
  return 7 + 2 * self->attributes[DEXTERITY];
}

static inline int32_t max_mana(const game* self) {
  return 6 + 3 * self->attributes[INTELLIGENCE];
}

static inline void eat(game* self, int32_t food) {
  self->food = least(self->food + food, max_need(self));
  self->counters[HUNGER] = 0;
}

static inline void achieve(game* self, enum achievement which) {
  self->achievements[which] = 1;
}

#endif  // SHOAL_ENVS_CRAFTAX_FULL_GAME_H_
