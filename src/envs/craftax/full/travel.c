// How the player moves: over a floor, and by ladders between floors. In god mode nothing is in the
// way, not even the edge of the map, and no ladder is needed.

#include "envs/craftax/full/systems.h"

void shoal_full_walk(game* self, int32_t direction, const params* rules) {
  self->direction = direction;
  point ahead = faced_place(self);
  if (rules->god_mode || can_enter(self, ahead, WALKABLE)) self->position = ahead;
}

void shoal_full_climb(game* self, int32_t action, const params* rules) {
  bool is_down = action == DESCEND;
  uint8_t item = terrain_of(self)->items[nearest_cell(self->position)];
  bool has_way = is_down ? item == LADDER_DOWN && is_cleared(self) : item == LADDER_UP;
  int floor = floor_of(self) + (is_down ? 1 : -1);
  if (!(has_way || rules->god_mode) || floor < 0 || floor >= NUM_FLOORS) return;

  shoal_full_need_floor(self, floor, rules->scratch);
  self->floor = floor;
  self->position = is_down ? terrain_of(self)->ladder_up : terrain_of(self)->ladder_down;
}
