// One step of the full game: the player acts, and then the world does.

#include "envs/craftax/daylight.h"
#include "envs/craftax/full/systems.h"

// The stages that get a key, in the order in which the reference splits them off the step's.
enum { FOR_DO, FOR_BOOK, FOR_ENCHANTING, FOR_CREATURES, FOR_SPAWNING };

static void act(game* self, int32_t action, shoal_key key, const params* rules) {
  switch (action) {
    case NOOP:
    case SLEEP:
    case REST: break;
    case LEFT:
    case RIGHT:
    case UP:
    case DOWN: shoal_full_walk(self, action, rules); break;
    case DESCEND:
    case ASCEND: shoal_full_climb(self, action, rules); break;
    case DO: shoal_full_interact(self, nth_subkey(key, FOR_DO)); break;
    case PLACE_STONE:
    case PLACE_TABLE:
    case PLACE_FURNACE:
    case PLACE_PLANT:
    case PLACE_TORCH: shoal_full_place(self, action); break;
    case SHOOT_ARROW: shoal_full_shoot_arrow(self); break;
    case CAST_FIREBALL:
    case CAST_ICEBALL: shoal_full_cast(self, action - CAST_FIREBALL); break;
    case DRINK_RED:
    case DRINK_GREEN:
    case DRINK_BLUE:
    case DRINK_PINK:
    case DRINK_CYAN:
    case DRINK_YELLOW: shoal_full_drink_potion(self, action - DRINK_RED); break;
    case READ_BOOK: shoal_full_read_book(self, nth_subkey(key, FOR_BOOK)); break;
    case ENCHANT_SWORD:
    case ENCHANT_BOW:
    case ENCHANT_ARMOUR: shoal_full_enchant(self, action, nth_subkey(key, FOR_ENCHANTING)); break;
    case LEVEL_UP_DEXTERITY:
    case LEVEL_UP_STRENGTH:
    case LEVEL_UP_INTELLIGENCE:
      shoal_full_level_up(self, action - LEVEL_UP_DEXTERITY, rules);
      break;
    default: shoal_full_craft(self, action);
  }
}

static void run_boss(game* self) {
  if (self->boss_wounds >= WOUNDS_TO_WIN) achieve(self, DEFEATED_NECROMANCER);
  self->wave_steps_left -= is_fighting_boss(self);
}

// Prefetches the blocks that each creature may step onto.
SHOAL_INLINE void prefetch_surroundings(game* self) {
  for (const mob* one = mobs_of(self); one < mobs_of(self) + NUM_CREATURES; one++) {
    int cell = clamp(cell_of(one->at), SIDE, NUM_CELLS - SIDE - 1);
    prefetch(&terrain_of(self)->blocks[cell - SIDE], 2 * SIDE + 1);
  }
}

float shoal_full_step(game* self, int32_t action, shoal_key key, const params* rules) {
  prefetch(self, offsetof(game, mobs[1]));
  prefetch_surroundings(self);
  int32_t old_score = shoal_full_score(self);
  float old_health = self->health;
  if (self->is_sleeping || self->is_resting) action = NOOP;

  // the player acts, on a floor that has given its experience point
  bool is_climbing = action == DESCEND || action == ASCEND;
  if (!is_climbing) shoal_full_credit_floor(self);
  act(self, action, key, rules);
  if (is_climbing) shoal_full_credit_floor(self);

  // the world goes on
  key = after_splits(key, FOR_CREATURES);
  run_boss(self);
  shoal_full_move_creatures(self, shoal_key_split(&key), rules);
  shoal_full_move_projectiles(self);
  shoal_full_spawn(self, shoal_key_split(&key), rules);
  shoal_full_grow_plants(self);
  shoal_full_live(self, action, rules);
  shoal_full_credit_inventory(self);
  self->timestep++;
  self->daylight = craftax_light_level(self->timestep, rules->day_length);

  return fused(self->health - old_health, 0.1F, (float)(shoal_full_score(self) - old_score));
}
