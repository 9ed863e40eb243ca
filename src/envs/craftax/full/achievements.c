// The achievements that follow from where the player is and what it holds, and what all are worth.

#include "envs/craftax/full/systems.h"

// The first visit to each floor below the first also gives an experience point.
void shoal_full_credit_floor(game* self) {
  static const uint8_t entered[NUM_FLOORS] = {
      [DUNGEON] = ENTERED_DUNGEON, ENTERED_GNOMISH_MINES, ENTERED_SEWERS,    ENTERED_VAULT,
      ENTERED_TROLL_MINES,         ENTERED_FIRE_REALM,    ENTERED_ICE_REALM, ENTERED_GRAVEYARD};
  int floor = floor_of(self);
  if (floor == OVERWORLD || self->achievements[entered[floor]]) return;
  achieve(self, entered[floor]);
  self->xp++;
}

// These count however a thing was come by, and a tool counts for all the levels below its own.
void shoal_full_credit_inventory(game* self) {
  static const struct {
    uint8_t achievement;
    uint8_t holding;
    uint8_t at_least;
  } owned[] = {{COLLECTED_WOOD, HELD_WOOD, 1},
               {COLLECTED_STONE, HELD_STONE, 1},
               {COLLECTED_COAL, HELD_COAL, 1},
               {COLLECTED_IRON, HELD_IRON, 1},
               {COLLECTED_DIAMOND, HELD_DIAMOND, 1},
               {COLLECTED_RUBY, HELD_RUBY, 1},
               {COLLECTED_SAPPHIRE, HELD_SAPPHIRE, 1},
               {COLLECTED_SAPLING, HELD_SAPLING, 1},
               {FOUND_BOW, HELD_BOW, 1},
               {MADE_ARROW, HELD_ARROWS, 1},
               {MADE_TORCH, HELD_TORCHES, 1},
               {MADE_WOOD_PICKAXE, HELD_PICKAXE, 1},
               {MADE_STONE_PICKAXE, HELD_PICKAXE, 2},
               {MADE_IRON_PICKAXE, HELD_PICKAXE, 3},
               {MADE_DIAMOND_PICKAXE, HELD_PICKAXE, 4},
               {MADE_WOOD_SWORD, HELD_SWORD, 1},
               {MADE_STONE_SWORD, HELD_SWORD, 2},
               {MADE_IRON_SWORD, HELD_SWORD, 3},
               {MADE_DIAMOND_SWORD, HELD_SWORD, 4}};
  for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) {
    if (self->inventory[owned[i].holding] >= owned[i].at_least) achieve(self, owned[i].achievement);
  }
}

// Each achievement's reward, in the order of names.h.
static const uint8_t rewards[NUM_ACHIEVEMENTS] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                                                  1, 1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 5, 5, 5, 8,
                                                  8, 8, 3, 3, 3, 3, 5, 5, 5, 5, 8, 8, 8, 8, 8, 8, 3,
                                                  3, 3, 3, 3, 5, 5, 5, 5, 3, 3, 3, 3, 5, 5, 5, 5};

int32_t shoal_full_score(const game* self) {
  int32_t score = 0;
  for (int i = 0; i < NUM_ACHIEVEMENTS; i++) score += rewards[i] * self->achievements[i];
  return score;
}
