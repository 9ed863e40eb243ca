// The members of a game by name: the parts that snapshots keep, and the fields that users get and
// set. A field of the terrain has all nine floors. Getting one makes the missing floors aside, and
// setting one makes them for good.

#include <string.h>

#include "envs/craftax/full/systems.h"
#include "envs/members.h"
#include "shoal/plain.h"

// NOLINTBEGIN(bugprone-sizeof-expression): a part's count is its member's size over its element's
#define PART(member, dtype, type) \
  { #member, dtype, offsetof(game, member), sizeof(((game*)0)->member) / (sizeof(type)) }
#define INTEGERS(member) PART(member, SHOAL_INT32, int32_t)
#define FLOATS(member) PART(member, SHOAL_FLOAT32, float)
#define BYTES(member) PART(member, SHOAL_UINT8, uint8_t)

// clang-format off
#define TERRAIN(floor)                                                               \
  {"ladders_" #floor, SHOAL_INT32, offsetof(game, terrains[floor].ladder_down), 4},  \
  {"blocks_" #floor, SHOAL_UINT8, offsetof(game, terrains[floor].blocks), NUM_CELLS}, \
  {"items_" #floor, SHOAL_UINT8, offsetof(game, terrains[floor].items), NUM_CELLS},  \
  {"light_" #floor, SHOAL_UINT8, offsetof(game, terrains[floor].light), NUM_CELLS}

const shoal_part shoal_full_parts[] = {
    INTEGERS(position), INTEGERS(floor), INTEGERS(direction), FLOATS(health), INTEGERS(food),
    INTEGERS(drink), INTEGERS(energy), INTEGERS(mana), INTEGERS(xp), INTEGERS(attributes),
    FLOATS(counters), INTEGERS(inventory), INTEGERS(enchantments), INTEGERS(boss_wounds),
    INTEGERS(wave_steps_left), INTEGERS(timestep), FLOATS(daylight), INTEGERS(kills),
    BYTES(is_sleeping), BYTES(is_resting), BYTES(knows_spell), BYTES(achievements),
    BYTES(has_opened_chest), BYTES(is_made), INTEGERS(potion_effects),
    PART(world_key, SHOAL_UINT32, uint32_t), INTEGERS(plants), INTEGERS(mobs), FLOATS(mob_health),
    TERRAIN(0), TERRAIN(1), TERRAIN(2), TERRAIN(3), TERRAIN(4), TERRAIN(5), TERRAIN(6), TERRAIN(7),
    TERRAIN(8),
    {NULL}};
// NOLINTEND(bugprone-sizeof-expression)

enum { MAP, ITEM_MAP, LIGHT_MAP, DOWN_LADDERS, UP_LADDERS, NUM_TERRAIN_FIELDS };
enum { MOBS = NUM_TERRAIN_FIELDS, MOB_HEALTH };

#define MEMBER(member) SHOAL_MEMBER(game, member)
#define COUNT .range = {0, INT32_MAX}

const shoal_field shoal_full_fields[] = {
    [MAP] = {"map", SHOAL_UINT8, {NUM_FLOORS, SIDE, SIDE}, .range = {0, NUM_BLOCKS - 1}},
    [ITEM_MAP] = {"item_map", SHOAL_UINT8, {NUM_FLOORS, SIDE, SIDE}, .range = {0, NUM_ITEMS - 1}},
    [LIGHT_MAP] = {"light_map", SHOAL_FLOAT32, {NUM_FLOORS, SIDE, SIDE}, .range = {0, 1}},
    [DOWN_LADDERS] = {"down_ladders", SHOAL_INT32, {NUM_FLOORS, 2}, .range = {0, SIDE - 1}},
    [UP_LADDERS] = {"up_ladders", SHOAL_INT32, {NUM_FLOORS, 2}, .range = {0, SIDE - 1}},
    [MOBS] = {"mobs", SHOAL_INT32, {NUM_FLOORS, NUM_SLOTS, 7}, MEMBER(mobs)},
    [MOB_HEALTH] = {"mob_health", SHOAL_FLOAT32, {NUM_FLOORS, NUM_SLOTS}, MEMBER(mob_health)},
    {"chests_opened", SHOAL_BOOL, {NUM_FLOORS}, MEMBER(has_opened_chest)},
    {"monsters_killed", SHOAL_INT32, {NUM_FLOORS}, COUNT, MEMBER(kills)},
    {"player_position", SHOAL_INT32, {2}, MEMBER(position)},
    {"player_level", SHOAL_INT32, .range = {0, NUM_FLOORS - 1}, MEMBER(floor)},
    {"player_direction", SHOAL_INT32, .range = {LEFT, DOWN}, MEMBER(direction)},
    {"player_health", SHOAL_FLOAT32, MEMBER(health)},
    {"player_food", SHOAL_INT32, COUNT, MEMBER(food)},
    {"player_drink", SHOAL_INT32, COUNT, MEMBER(drink)},
    {"player_energy", SHOAL_INT32, COUNT, MEMBER(energy)},
    {"player_mana", SHOAL_INT32, COUNT, MEMBER(mana)},
    {"player_xp", SHOAL_INT32, COUNT, MEMBER(xp)},
    {"player_attributes", SHOAL_INT32, {NUM_ATTRIBUTES}, COUNT, MEMBER(attributes)},
    {"player_counters", SHOAL_FLOAT32, {NUM_COUNTERS}, MEMBER(counters)},
    {"is_sleeping", SHOAL_BOOL, MEMBER(is_sleeping)},
    {"is_resting", SHOAL_BOOL, MEMBER(is_resting)},
    {"inventory", SHOAL_INT32, {NUM_HOLDINGS}, .range = {0, MOST_HELD}, MEMBER(inventory)},
    {"enchantments", SHOAL_INT32, {NUM_ENCHANTED}, .range = {0, ICE}, MEMBER(enchantments)},
    {"learned_spells", SHOAL_BOOL, {NUM_SPELLS}, MEMBER(knows_spell)},
    {"potion_mapping", SHOAL_INT32, {NUM_POTIONS}, .range = {0, 5}, MEMBER(potion_effects)},
    {"growing_plants", SHOAL_INT32, {NUM_PLANTS, 4}, COUNT, MEMBER(plants)},
    {"boss_progress", SHOAL_INT32, COUNT, MEMBER(boss_wounds)},
    {"boss_timesteps_to_spawn_this_round", SHOAL_INT32, MEMBER(wave_steps_left)},
    {"achievements", SHOAL_BOOL, {NUM_ACHIEVEMENTS}, MEMBER(achievements)},
    {"light_level", SHOAL_FLOAT32, .range = {0, 1}, MEMBER(daylight)},
    {"timestep", SHOAL_INT32, COUNT, MEMBER(timestep)},
    {NULL}};
// clang-format on

static void get_of_floor(const terrain* land, size_t field, size_t floor, void* value) {
  if (field == MAP || field == ITEM_MAP) {
    memcpy((uint8_t*)value + floor * NUM_CELLS, field == MAP ? land->blocks : land->items,
           NUM_CELLS);
  } else if (field == LIGHT_MAP) {
    float* light = (float*)value + floor * NUM_CELLS;
    for (int cell = 0; cell < NUM_CELLS; cell++)
      light[cell] = (float)land->light[cell] / FULL_LIGHT;
  } else {
    ((point*)value)[floor] = field == DOWN_LADDERS ? land->ladder_down : land->ladder_up;
  }
}

static void set_of_floor(terrain* land, size_t field, size_t floor, const void* value) {
  if (field == MAP || field == ITEM_MAP) {
    memcpy(field == MAP ? land->blocks : land->items, (const uint8_t*)value + floor * NUM_CELLS,
           NUM_CELLS);
  } else if (field == LIGHT_MAP) {
    const float* light = (const float*)value + floor * NUM_CELLS;
    for (int cell = 0; cell < NUM_CELLS; cell++) {
      land->light[cell] = (uint8_t)rintf(light[cell] * FULL_LIGHT);
    }
  } else {
    *(field == DOWN_LADDERS ? &land->ladder_down : &land->ladder_up) = ((const point*)value)[floor];
  }
}

void shoal_full_get(const shoal_data* data, size_t row, size_t field, void* value) {
  const game* self = (const game*)data->state[0] + row;
  if (field >= NUM_TERRAIN_FIELDS) {
    shoal_get_member(self, &shoal_full_fields[field], value);
    return;
  }
  for (int floor = 0; floor < NUM_FLOORS; floor++) {
    terrain spare;
    get_of_floor(shoal_full_peek_floor(self, floor, &spare, data->scratch), field, floor, value);
  }
}

void shoal_full_set(const shoal_data* data, size_t row, const void* const* values) {
  game* self = (game*)data->state[0] + row;
  for (size_t field = 0; field < NUM_TERRAIN_FIELDS; field++) {
    for (int floor = 0; values[field] && floor < NUM_FLOORS; floor++) {
      shoal_full_need_floor(self, floor, data->scratch);
      set_of_floor(&self->terrains[floor], field, floor, values[field]);
    }
  }
  shoal_set_members(self, shoal_full_fields, values);
  shoal_full_need_floor(self, floor_of(self), data->scratch);
}

// Returns what is wrong with one slot among a floor's, or NULL.
static const char* find_flaw(const mob* mobs, const float* healths, int slot) {
  const mob* one = &mobs[slot];
  if (one->type != type_of(one)) return "has a type that is not from 0 to 7";
  if (one->is_alive != 0 && one->is_alive != 1) return "has a mask that is neither 0 nor 1";
  if (!one->is_alive || slot >= NUM_CREATURES) return NULL;
  if (!is_on_map(one->at)) return "is alive, but not on the map";
  if (!(healths[slot] > 0)) return "is alive, but has no mob_health";
  for (const mob* other = mobs; other < one; other++) {
    if (other->is_alive && is_same_point(other->at, one->at))
      return "is in the cell of another creature";
  }
  return NULL;
}

shoal_status shoal_full_check_set(const shoal_data* data, size_t row, const void* const* values,
                                  shoal_error* error) {
  const game* self = (const game*)data->state[0] + row;
  if (!values[MOBS] && !values[MOB_HEALTH]) return SHOAL_OK;
  const mob(*mobs)[NUM_SLOTS] = values[MOBS] ? values[MOBS] : self->mobs;
  const float(*healths)[NUM_SLOTS] = values[MOB_HEALTH] ? values[MOB_HEALTH] : self->mob_health;
  for (int floor = 0; floor < NUM_FLOORS; floor++) {
    for (int slot = 0; slot < NUM_SLOTS; slot++) {
      const char* flaw = find_flaw(mobs[floor], healths[floor], slot);
      if (flaw) return shoal_fail(error, SHOAL_BAD_VALUE, "mobs[%d, %d] %s", floor, slot, flaw);
    }
  }
  return SHOAL_OK;
}
