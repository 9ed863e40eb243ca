// The symbolic observation: the 9 by 11 cells around the player, and then 51 numbers about it.
//
// A cell has one-hot channels for its block, its item and each class of mob, and a last one that
// says that it is lit. A dark cell is all zeros. So this clears the array, and writes only ones.

#include <string.h>

#include "envs/craftax/full/systems.h"

enum { MARGIN = 13 };  // the reference pads the map by this much, and keeps the view inside that

static int32_t view_start(int32_t centre, int32_t size) {
  int32_t padded = SIDE + 2 * MARGIN;
  return least(craftax_read_index(centre - size / 2 + MARGIN, padded), padded - size) - MARGIN;
}

// Returns the view's top left place. The player is in the middle unless it is far off the map.
static point view_corner(const game* self) {
  return (point){view_start(self->position.row, VIEW_ROWS),
                 view_start(self->position.column, VIEW_COLUMNS)};
}

static float* channels_at(float* obs, point in_view) {
  return obs + (size_t)(in_view.row * VIEW_COLUMNS + in_view.column) * NUM_CHANNELS;
}

static void observe_terrain(const game* self, float* obs) {
  const terrain* land = &self->terrains[floor_of(self)];
  point corner = view_corner(self);
  for (int32_t row = most(corner.row, 0); row < least(corner.row + VIEW_ROWS, SIDE); row++) {
    int32_t end = least(corner.column + VIEW_COLUMNS, SIDE);
    for (point at = {row, most(corner.column, 0)}; at.column < end; at.column++) {
      int cell = cell_of(at);
      if (land->light[cell] < FAINTEST_SEEN) continue;
      float* channels = channels_at(obs, subtract_points(at, corner));
      channels[least(land->blocks[cell], NUM_BLOCKS - 1)] = 1;
      channels[ITEM_CHANNEL + least(land->items[cell], NUM_ITEMS - 1)] = 1;
      channels[LIT_CHANNEL] = 1;
    }
  }
}

// The reference writes a 0 for a slot that is dead or out of view, at an index that may count from
// the view's far edge. That hides a mob of the same type in an earlier slot, and so does this.
static void observe_mobs(const game* self, float* obs) {
  point corner = subtract_points(self->position, (point){VIEW_ROWS / 2, VIEW_COLUMNS / 2});
  for (int slot = 0; slot < NUM_SLOTS; slot++) {
    const mob* one = &self->mobs[floor_of(self)][slot];
    point offset = subtract_points(one->at, corner);
    point at = {craftax_written_index(offset.row, VIEW_ROWS),
                craftax_written_index(offset.column, VIEW_COLUMNS)};
    if (at.row < 0 || at.column < 0) continue;
    float* channels = channels_at(obs, at);
    bool is_shown = one->is_alive && is_same_point(at, offset);
    int channel = MOB_CHANNEL + (int)class_of(slot) * NUM_MOB_TYPES + type_of(one);
    channels[channel] = is_shown ? channels[LIT_CHANNEL] : 0;
  }
}

static float tenth(int32_t value) {
  return (float)value * 0.1F;
}

static float root_of_count(int32_t count) {
  return count > 0 ? sqrtf((float)count) * 0.1F : 0;
}

static float* observe_inventory(const game* self, float* next) {
  static const uint8_t counted[] = {HELD_WOOD,    HELD_STONE,    HELD_COAL, HELD_IRON,
                                    HELD_DIAMOND, HELD_SAPPHIRE, HELD_RUBY, HELD_SAPLING,
                                    HELD_TORCHES, HELD_ARROWS};
  const int32_t* held = self->inventory;
  for (size_t i = 0; i < sizeof counted; i++) *next++ = root_of_count(held[counted[i]]);
  *next++ = (float)held[HELD_BOOKS] / 2;
  *next++ = (float)held[HELD_PICKAXE] / 4;
  *next++ = (float)held[HELD_SWORD] / 4;
  *next++ = (float)self->enchantments[ON_SWORD];
  *next++ = (float)self->enchantments[ON_BOW];
  *next++ = (float)held[HELD_BOW];
  for (int i = 0; i < NUM_POTIONS; i++) *next++ = root_of_count(held[HELD_POTIONS + i]);
  return next;
}

static float* observe_body(const game* self, float* next) {
  *next++ = self->health * 0.1F;
  *next++ = tenth(self->food);
  *next++ = tenth(self->drink);
  *next++ = tenth(self->energy);
  *next++ = tenth(self->mana);
  *next++ = tenth(self->xp);
  for (int i = 0; i < NUM_ATTRIBUTES; i++) *next++ = tenth(self->attributes[i]);
  for (int way = LEFT; way <= DOWN; way++) *next++ = (float)(self->direction == way);
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) *next++ = (float)self->inventory[HELD_ARMOUR + i] / 2;
  for (int i = 0; i < NUM_ARMOUR_PIECES; i++) *next++ = (float)self->enchantments[ON_ARMOUR + i];
  return next;
}

static void observe_situation(const game* self, float* next) {
  *next++ = self->daylight;
  *next++ = (float)(self->is_sleeping != 0);
  *next++ = (float)(self->is_resting != 0);
  for (int i = 0; i < NUM_SPELLS; i++) *next++ = (float)(self->knows_spell[i] != 0);
  *next++ = tenth(self->floor);
  *next++ = is_cleared(self);
  *next = is_boss_vulnerable(self);
}

SHOAL_INLINE void prefetch_view(const game* self) {
  const terrain* land = &self->terrains[floor_of(self)];
  size_t first = (size_t)clamp(view_corner(self).row, 0, SIDE - VIEW_ROWS) * SIDE;
  size_t bytes = (size_t)VIEW_ROWS * SIDE;
  prefetch(&land->blocks[first], bytes);
  prefetch(&land->items[first], bytes);
  prefetch(&land->light[first], bytes);
  prefetch(self->mobs[floor_of(self)], sizeof *self->mobs);
}

void shoal_full_observe(const game* self, float* obs) {
  prefetch_view(self);
  memset(obs, 0, OBS_SIZE * sizeof *obs);
  observe_terrain(self, obs);
  observe_mobs(self, obs);
  float* next = channels_at(obs, (point){VIEW_ROWS, 0});
  observe_situation(self, observe_body(self, observe_inventory(self, next)));
}
