// Spawning: in each step, one creature of each class may appear in a ring around the player.
//
// Against the boss, monsters rise from the graves nearby while a wave lasts. They are those of the
// first floor at first, and of one floor deeper after each wound.

#include "envs/craftax/full/systems.h"

// Each floor's types, by class.
static const uint8_t natives[NUM_FLOORS][RANGED + 1] = {
    {0, 0, 0}, {2, 2, 2}, {1, 1, 1}, {3, 2, 3}, {4, 2, 4}, {5, 1, 5}, {6, 1, 6}, {7, 1, 7}, {0}};

static const uint8_t healths[RANGED + 1][NUM_MOB_TYPES] = {[MELEE] = {5, 7, 9, 11, 12, 20, 20, 24},
                                                           [PASSIVE] = {3, 4, 6},
                                                           [RANGED] = {3, 5, 6, 8, 12, 4, 14, 16}};

// Where a creature may spawn: on some blocks, and between two squared distances, ends included.
typedef struct habitat {
  uint64_t blocks;
  int64_t nearest;
  int64_t farthest;
} habitat;

static float spawn_chance(const game* self, enum mob_class kind) {
  if (kind == PASSIVE) return self->floor == ICE_REALM || is_fighting_boss(self) ? 0 : 0.1F;
  float chance = kind == MELEE ? 0.06F : 0.05F;
  if (kind == MELEE && self->floor == OVERWORLD) {
    float darkness = 1 - self->daylight;
    chance = fused(0.1F, darkness * darkness, 0.02F);
  }
  int32_t factor = is_cleared(self) ? 1 : 3;
  if (is_fighting_boss(self)) factor *= self->wave_steps_left > 0 ? 1000 : 0;
  return chance * (float)factor;
}

static int64_t square(int64_t value) {
  return value * value;
}

static habitat habitat_of(const game* self, enum mob_class kind, int type, const params* rules) {
  int64_t farthest = square(most(rules->despawn_distance, 0)) - 1;
  if (kind == PASSIVE) return (habitat){OPEN_GROUND, square(3) + 1, farthest};
  if (is_fighting_boss(self)) return (habitat){GRAVES, 0, farthest < 36 ? farthest : 36};
  bool is_aquatic = kind == RANGED && type == DEEP_THING;
  return (habitat){is_aquatic ? BLOCK(WATER) : OPEN_GROUND, square(9) + 1, farthest};
}

// Returns the columns within a squared distance of the player, given a row's own squared distance.
static uint64_t columns_within(const game* self, int64_t distance, int64_t of_row) {
  if (distance < of_row) return 0;
  int64_t reach = (int64_t)sqrt((double)(distance - of_row));
  int64_t first = self->position.column - reach;
  int64_t end = self->position.column + reach + 1;
  if (first >= SIDE || end <= 0) return 0;
  return (UINT64_C(1) << (end < SIDE ? end : SIDE)) - (UINT64_C(1) << (first > 0 ? first : 0));
}

// Lists a habitat's cells that have no creature, and returns whether there are any.
static bool find_cells(game* self, habitat home, uint64_t* found) {
  const uint8_t* blocks = terrain_of(self)->blocks;
  for (int32_t row = 0; row < SIDE; row++) {
    int64_t of_row = square(row - self->position.row);
    uint64_t ring = columns_within(self, home.farthest, of_row) &
                    ~columns_within(self, home.nearest - 1, of_row);
    uint64_t fitting = 0;
    for (; ring; ring &= ring - 1) {
      int column = __builtin_ctzll(ring);
      fitting |= (uint64_t)is_among(blocks[row * SIDE + column], home.blocks) << column;
    }
    found[row] = fitting;
  }
  for (const mob* one = mobs_of(self); one < mobs_of(self) + NUM_CREATURES; one++) {
    if (!one->is_alive || !is_on_map(one->at)) continue;
    found[one->at.row] &= ~(UINT64_C(1) << one->at.column);
  }
  uint64_t any = 0;
  for (int row = 0; row < SIDE; row++) any |= found[row];
  return any != 0;
}

static void spawn_one(game* self, enum mob_class kind, shoal_key key, const params* rules) {
  bool is_summoned = kind != PASSIVE && is_fighting_boss(self);
  int type = natives[is_summoned ? clamp(self->boss_wounds, 0, GRAVEYARD) : floor_of(self)][kind];

  // as in the reference, a slot takes the type even if nothing spawns, and the first if none is
  // free
  int slot = free_slot(self, kind);
  mob* born = &mobs_of(self)[most(slot, first_slot(kind))];
  born->type = type;
  if (slot < 0 || !(draw_unit(nth_subkey(key, 0)) < spawn_chance(self, kind))) return;

  uint64_t cells[SIDE];
  if (!find_cells(self, habitat_of(self, kind, type, rules), cells)) return;
  born->at = place_of(shoal_craftax_choose_cell(nth_subkey(key, 1), cells, SIDE, rules->scratch));
  born->is_alive = 1;
  self->mob_health[floor_of(self)][slot] = healths[kind][type];
}

void shoal_full_spawn(game* self, shoal_key key, const params* rules) {
  shoal_key melee_key = after_splits(key, 2);
  shoal_key ranged_key = after_splits(melee_key, 2);
  spawn_one(self, PASSIVE, key, rules);
  spawn_one(self, MELEE, melee_key, rules);
  spawn_one(self, RANGED, ranged_key, rules);
}
