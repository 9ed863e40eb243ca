// Arrows and spells in flight. Each moves one cell a step, and hits what is in the cell that it
// leaves or in the one that it enters.

#include "envs/craftax/full/systems.h"

bool shoal_full_launch(game* self, enum mob_class kind, enum projectile type, point from,
                       point heading) {
  int slot = free_slot(self, kind);
  if (slot < 0) return false;
  mobs_of(self)[slot] = (mob){from, .is_alive = 1, .type = type, .heading = heading};
  return true;
}

void shoal_full_shoot_arrow(game* self) {
  if (self->inventory[HELD_BOW] < 1 || self->inventory[HELD_ARROWS] < 1) return;
  point heading = step_of(self->direction);
  if (!shoal_full_launch(self, PLAYER_PROJECTILE, STRONG_ARROW, self->position, heading)) return;
  self->inventory[HELD_ARROWS]--;
  achieve(self, FIRED_BOW);
}

// Returns whether a monster's projectile flies on. It destroys tables and furnaces.
static bool fly_at_player(game* self, const mob* shot, point to) {
  bool hits = is_same_point(shot->at, self->position) || is_same_point(to, self->position);
  bool flies_on = !hits && can_enter(self, to, ~SOLIDS);
  if (hits) shoal_full_suffer_shot(self, type_of(shot));
  uint8_t block = block_at(self, to);
  if (block == CRAFTING_TABLE || block == FURNACE) put_block(terrain_of(self), to, PATH);
  return flies_on;
}

// Returns whether the player's projectile flies on.
static bool fly_at_creatures(game* self, const mob* shot, point to) {
  bool hits = shoal_full_hit_with(self, shot->at, type_of(shot)) ||
              shoal_full_hit_with(self, to, type_of(shot));
  return !hits && is_on_map(to) && !is_among(block_at(self, to), SOLIDS);
}

void shoal_full_move_projectiles(game* self) {
  mob* mobs = mobs_of(self);
  for (int slot = FIRST_MOB_PROJECTILE; slot < NUM_SLOTS; slot++) {
    mob* shot = &mobs[slot];
    point to = add_points(shot->at, shot->heading);
    if (shot->is_alive) {
      shot->is_alive = class_of(slot) == MOB_PROJECTILE ? fly_at_player(self, shot, to)
                                                        : fly_at_creatures(self, shot, to);
    }
    shot->at = to;
  }
}
