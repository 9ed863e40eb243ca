// The members of a game by name: the parts that snapshots keep, and the fields that users get and
// set. The names are those of the reference's EnvState.

#include "envs/members.h"
#include "envs/craftax/classic/systems.h"
#include "shoal/plain.h"

enum { MOB_NUMBERS = sizeof(classic_mob) / sizeof(int32_t) };

// clang-format off
#define PART(name, dtype, bytes, member) \
  {name, dtype, offsetof(classic_game, member), sizeof(((classic_game*)0)->member) / (bytes)}
#define FIELD(member, ...) {__VA_ARGS__, SHOAL_MEMBER(classic_game, member)}

const shoal_part shoal_classic_parts[] = {
    PART("player_position", SHOAL_INT32, 4, position),
    PART("player_direction", SHOAL_INT32, 4, direction),
    PART("player_health", SHOAL_INT32, 4, health),
    PART("player_food", SHOAL_INT32, 4, food),
    PART("player_drink", SHOAL_INT32, 4, drink),
    PART("player_energy", SHOAL_INT32, 4, energy),
    PART("player_recover", SHOAL_FLOAT32, 4, recover),
    PART("player_hunger", SHOAL_FLOAT32, 4, hunger),
    PART("player_thirst", SHOAL_FLOAT32, 4, thirst),
    PART("player_fatigue", SHOAL_FLOAT32, 4, fatigue),
    PART("light_level", SHOAL_FLOAT32, 4, light_level),
    PART("timestep", SHOAL_INT32, 4, timestep),
    PART("inventory", SHOAL_INT32, 4, inventory),
    PART("zombies", SHOAL_INT32, 4, zombies),
    PART("cows", SHOAL_INT32, 4, cows),
    PART("skeletons", SHOAL_INT32, 4, skeletons),
    PART("arrows", SHOAL_INT32, 4, arrows),
    PART("arrow_directions", SHOAL_INT32, 4, arrow_directions),
    PART("growing_plants_positions", SHOAL_INT32, 4, plant_positions),
    PART("growing_plants_age", SHOAL_INT32, 4, plant_ages),
    PART("growing_plants_mask", SHOAL_UINT8, 1, is_growing),
    PART("is_sleeping", SHOAL_UINT8, 1, is_sleeping),
    PART("achievements", SHOAL_UINT8, 1, achievements),
    PART("mob_map", SHOAL_UINT64, 8, mob_map),
    PART("map", SHOAL_UINT8, 1, map),
    {NULL}};

enum { MOB_MAP_FIELD };  // the only field that is not a member as it is

const shoal_field shoal_classic_fields[] = {
    [MOB_MAP_FIELD] = {"mob_map", SHOAL_BOOL, {MAP_SIZE, MAP_SIZE}},
    FIELD(map, "map", SHOAL_UINT8, {MAP_SIZE, MAP_SIZE}, .range = {0, NUM_BLOCKS - 1}),
    FIELD(position, "player_position", SHOAL_INT32, {2}),
    FIELD(direction, "player_direction", SHOAL_INT32, .range = {ACTION_LEFT, ACTION_DOWN}),
    FIELD(health, "player_health", SHOAL_INT32, .range = {0, MAX_AMOUNT}),
    FIELD(food, "player_food", SHOAL_INT32, .range = {0, MAX_AMOUNT}),
    FIELD(drink, "player_drink", SHOAL_INT32, .range = {0, MAX_AMOUNT}),
    FIELD(energy, "player_energy", SHOAL_INT32, .range = {0, MAX_AMOUNT}),
    FIELD(is_sleeping, "is_sleeping", SHOAL_BOOL),
    FIELD(recover, "player_recover", SHOAL_FLOAT32),
    FIELD(hunger, "player_hunger", SHOAL_FLOAT32),
    FIELD(thirst, "player_thirst", SHOAL_FLOAT32),
    FIELD(fatigue, "player_fatigue", SHOAL_FLOAT32),
    FIELD(inventory, "inventory", SHOAL_INT32, {NUM_ITEMS}, .range = {0, MAX_AMOUNT}),
    FIELD(zombies, "zombies", SHOAL_INT32, {MAX_ZOMBIES, MOB_NUMBERS}),
    FIELD(cows, "cows", SHOAL_INT32, {MAX_COWS, MOB_NUMBERS}),
    FIELD(skeletons, "skeletons", SHOAL_INT32, {MAX_SKELETONS, MOB_NUMBERS}),
    FIELD(arrows, "arrows", SHOAL_INT32, {MAX_ARROWS, MOB_NUMBERS}),
    FIELD(arrow_directions, "arrow_directions", SHOAL_INT32, {MAX_ARROWS, 2}),
    FIELD(plant_positions, "growing_plants_positions", SHOAL_INT32, {MAX_PLANTS, 2}),
    FIELD(plant_ages, "growing_plants_age", SHOAL_INT32, {MAX_PLANTS}),
    FIELD(is_growing, "growing_plants_mask", SHOAL_BOOL, {MAX_PLANTS}),
    FIELD(light_level, "light_level", SHOAL_FLOAT32, .range = {0, 1}),
    FIELD(achievements, "achievements", SHOAL_BOOL, {NUM_ACHIEVEMENTS}),
    FIELD(timestep, "timestep", SHOAL_INT32, .range = {0, INT32_MAX}),
    {NULL}};
// clang-format on

void shoal_classic_get(const shoal_data* data, size_t row, size_t field, void* value) {
  const classic_game* game = (const classic_game*)data->state[0] + row;
  shoal_get_member(game, &shoal_classic_fields[field], value);
  uint8_t* bytes = value;
  for (int i = 0; field == MOB_MAP_FIELD && i < MAP_CELLS; i++) {
    bytes[i] = game->mob_map[i / MAP_SIZE] >> i % MAP_SIZE & 1;
  }
}

void shoal_classic_set(const shoal_data* data, size_t row, const void* const* values) {
  classic_game* game = (classic_game*)data->state[0] + row;
  shoal_set_members(game, shoal_classic_fields, values);
  const uint8_t(*is_blocked)[MAP_SIZE] = values[MOB_MAP_FIELD];
  for (int i = 0; is_blocked && i < MAP_SIZE; i++) {
    game->mob_map[i] = ~shoal_craftax_find_in_row(is_blocked[i], MAP_SIZE, false);
  }
}
