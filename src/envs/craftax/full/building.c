// Placing blocks, torches and saplings, and the growth of plants.

#include "envs/craftax/full/systems.h"

typedef struct placing {
  uint64_t onto;  // the blocks that it may replace, or for a torch stand on
  uint8_t block;
  uint8_t material;
  uint8_t cost;
  uint8_t achievement;
} placing;

static const placing placings[PLACE_TORCH + 1] = {
    [PLACE_STONE] = {~SOLIDS, STONE, HELD_STONE, 1, PLACED_STONE},
    [PLACE_TABLE] = {~SOLIDS, CRAFTING_TABLE, HELD_WOOD, 2, PLACED_TABLE},
    [PLACE_FURNACE] = {~SOLIDS, FURNACE, HELD_STONE, 1, PLACED_FURNACE},
    [PLACE_PLANT] = {BLOCK(GRASS), PLANT, HELD_SAPLING, 1, PLACED_PLANT},
    [PLACE_TORCH] = {OPEN_GROUND | BLOCK(SAND), INVALID, HELD_TORCHES, 1, PLACED_TORCH},
};

// Gives a new plant a slot. Without one, it never ripens.
static void sow(game* self, point at) {
  for (plant* slot = self->plants; slot < self->plants + NUM_PLANTS; slot++) {
    if (slot->is_alive) continue;
    *slot = (plant){at, .is_alive = 1};
    return;
  }
}

void shoal_full_place(game* self, int32_t action) {
  const placing* wanted = &placings[action];
  point at = faced_place(self);
  if (self->inventory[wanted->material] < wanted->cost || !can_enter(self, at, wanted->onto))
    return;
  terrain* land = terrain_of(self);
  int cell = cell_of(at);
  bool fills_water = action == PLACE_STONE && land->blocks[cell] == WATER;
  if (land->items[cell] != NO_ITEM && !fills_water) return;

  self->inventory[wanted->material] -= wanted->cost;
  achieve(self, wanted->achievement);
  if (action == PLACE_TORCH) {
    land->items[cell] = TORCH;
    shoal_full_light_torch(land, at);
  } else {
    land->blocks[cell] = wanted->block;
  }
  if (action == PLACE_PLANT) sow(self, at);
}

// Plants are on the first floor, as no other has grass, and grow wherever the player is.
void shoal_full_grow_plants(game* self) {
  for (plant* each = self->plants; each < self->plants + NUM_PLANTS; each++) {
    each->age = each->is_alive ? each->age + 1 : 0;
    if (each->age >= RIPE_AGE) put_block(&self->terrains[OVERWORLD], each->at, RIPE_PLANT);
  }
}
