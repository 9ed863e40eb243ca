// A new game, and its floors. Most episodes never leave the first floor, so each other is made from
// the world's key when it is first needed.

#include <string.h>

#include "envs/craftax/daylight.h"
#include "envs/craftax/full/systems.h"

enum { FULL_NEED = 9, FIRST_FLOOR_KILLS = 10 };

// The world's key has a child for each landscape, and its first child has one for each dungeon.
static void make_floor(const game* self, int floor, const params* rules, terrain* land) {
  static const uint8_t children[NUM_FLOORS] = {1, 1, 2, 2, 3, 3, 4, 5, 6};
  memset(land, 0, sizeof *land);
  if (floor == DUNGEON || floor == SEWERS || floor == VAULT) {
    shoal_key dungeons = shoal_key_child(self->world_key, 0);
    shoal_full_make_dungeon(land, floor, shoal_key_child(dungeons, children[floor]),
                            rules->scratch);
  } else {
    shoal_key key = shoal_key_child(self->world_key, children[floor]);
    shoal_full_make_landscape(land, floor, key, rules);
  }
}

static void keep_floor(game* self, int floor, const params* rules) {
  if (!self->is_made[floor]) make_floor(self, floor, rules, &self->terrains[floor]);
  self->is_made[floor] = 1;
}

// Params may change after a reset, so a floor that depends on any was made then, and this has none.
void shoal_full_need_floor(game* self, int floor, craftax_scratch* scratch) {
  keep_floor(self, floor, &(params){.scratch = scratch});
}

const terrain* shoal_full_peek_floor(const game* self, int floor, terrain* spare,
                                     craftax_scratch* scratch) {
  if (self->is_made[floor]) return &self->terrains[floor];
  make_floor(self, floor, &(params){.scratch = scratch}, spare);
  return spare;
}

// Zeroes the state, without touching the memory of floors that the last episode did not make.
static void clear(game* self) {
  for (int floor = OVERWORLD + 1; floor < NUM_FLOORS; floor++) {
    if (self->is_made[floor]) memset(&self->terrains[floor], 0, sizeof(terrain));
  }
  memset(self, 0, offsetof(game, terrains));
}

static void start_player(game* self, const params* rules) {
  self->position = (point){SIDE / 2, SIDE / 2};
  self->direction = UP;
  self->health = FULL_NEED;
  self->food = self->drink = self->energy = self->mana = FULL_NEED;
  for (int i = 0; i < NUM_ATTRIBUTES; i++) self->attributes[i] = 1;
  if (!rules->god_mode) return;

  for (int i = 0; i < NUM_HOLDINGS; i++) self->inventory[i] = MOST_HELD;
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) self->inventory[HELD_ARMOUR + i] = 2;
  self->inventory[HELD_PICKAXE] = self->inventory[HELD_SWORD] = 4;
  self->inventory[HELD_BOW] = 1;
}

static void start_slots(game* self) {
  for (int floor = 0; floor < NUM_FLOORS; floor++) {
    for (int slot = 0; slot < NUM_SLOTS; slot++) self->mob_health[floor][slot] = 1;
    for (int slot = NUM_CREATURES; slot < NUM_SLOTS; slot++) {
      self->mobs[floor][slot].heading = (point){1, 1};
    }
  }
}

static void shuffle_potions(game* self) {
  uint32_t order[NUM_POTIONS];
  uint32_t bits[NUM_POTIONS];
  shoal_key_permutation(nth_subkey(self->world_key, 2), order, bits, NUM_POTIONS);
  for (int i = 0; i < NUM_POTIONS; i++) self->potion_effects[i] = (int32_t)order[i];
}

void shoal_full_start(game* self, shoal_key key, const params* rules) {
  clear(self);
  self->world_key = nth_subkey(key, 0);
  bool has_turns = false;
  for (int i = 0; i < CRAFTAX_NUM_NOISES; i++) has_turns |= rules->turns[i] != NULL;
  for (int floor = 0; floor < (has_turns ? NUM_FLOORS : 1); floor++) keep_floor(self, floor, rules);

  self->kills[OVERWORLD] = FIRST_FLOOR_KILLS;
  self->wave_steps_left = WAVE_STEPS;
  self->daylight = craftax_light_level(0, rules->day_length);
  start_player(self, rules);
  start_slots(self);
  shuffle_potions(self);
}
