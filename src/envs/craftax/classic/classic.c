// Craftax-Classic: survive in a random world, and earn each of 22 achievements once.
// Reference: craftax's Craftax-Classic-Symbolic-v1, by Matthews and others, after Hafner's Crafter.

#include <string.h>

#include "envs/craftax/angles.h"
#include "envs/craftax/classic/systems.h"
#include "envs/craftax/daylight.h"
#include "envs/craftax/tiles.h"
#include "envs/keyed.h"

// clang-format off
enum {
  DAY_LENGTH, ALWAYS_DIAMOND, ZOMBIE_HEALTH, COW_HEALTH, SKELETON_HEALTH, DESPAWN_DISTANCE,
  COW_CHANCE, ZOMBIE_BASE_CHANCE, ZOMBIE_NIGHT_CHANCE, SKELETON_CHANCE
};
// clang-format on

enum { OBS, ACHIEVEMENTS };

static const shoal_field angles[] = CRAFTAX_ANGLE_PARAMS(MAP_SIZE);

static const float health_reward = 0.1F;

static classic_params read_params(const shoal_env_call* call) {
  return (classic_params){
      .day_length = (float)shoal_env_option(call, DAY_LENGTH),
      .always_diamond = shoal_env_option(call, ALWAYS_DIAMOND) != 0,
      .zombie_health = (int32_t)shoal_env_option(call, ZOMBIE_HEALTH),
      .cow_health = (int32_t)shoal_env_option(call, COW_HEALTH),
      .skeleton_health = (int32_t)shoal_env_option(call, SKELETON_HEALTH),
      .despawn_distance = (int32_t)shoal_env_option(call, DESPAWN_DISTANCE),
      .cow_chance = (float)shoal_env_option(call, COW_CHANCE),
      .zombie_base_chance = (float)shoal_env_option(call, ZOMBIE_BASE_CHANCE),
      .zombie_night_chance = (float)shoal_env_option(call, ZOMBIE_NIGHT_CHANCE),
      .skeleton_chance = (float)shoal_env_option(call, SKELETON_CHANCE),
      .scratch = call->data->scratch,
  };
}

static void reset(classic_game* game, shoal_key key, shoal_env_call* call) {
  classic_params params = read_params(call);
  memset(game, 0, offsetof(classic_game, map));
  const double* turns[CRAFTAX_NUM_NOISES];
  for (int i = 0; i < CRAFTAX_NUM_NOISES; i++)
    turns[i] = craftax_given_angles(call->data, call->row, i);
  SHOAL_VARIANT(shoal_classic_generate_map)(game, key, &params, turns);

  game->position = (craftax_point){MAP_SIZE / 2, MAP_SIZE / 2};
  game->direction = ACTION_UP;
  game->health = game->food = game->drink = game->energy = MAX_AMOUNT;
  game->light_level = craftax_light_level(0, params.day_length);

  // the empty slots start as the reference's do
  for (int i = 0; i < MAX_ZOMBIES; i++) game->zombies[i].health = 1;
  for (int i = 0; i < MAX_COWS; i++) game->cows[i].health = params.cow_health;
  for (int i = 0; i < MAX_ARROWS; i++) game->arrow_directions[i] = (craftax_point){1, 1};
}

static int count_achievements(const classic_game* game) {
  int count = 0;
  for (int i = 0; i < NUM_ACHIEVEMENTS; i++) count += game->achievements[i] != 0;
  return count;
}

SHOAL_INLINE void prefetch_rows(const classic_game* game, craftax_point at, int reach) {
  for (int row = -reach; row <= reach; row++) {
    __builtin_prefetch(&game->map[(uint32_t)(at.row + row) % MAP_SIZE][at.column & (MAP_SIZE - 1)]);
  }
  __builtin_prefetch(&game->mob_map[(uint32_t)at.row % MAP_SIZE]);
}

// Starts to load the cells that a step and its observation read. A batch's maps do not fit in the
// cache, and the mobs' draws take long enough to hide the wait.
SHOAL_INLINE void prefetch_surroundings(const classic_game* game) {
  prefetch_rows(game, game->position, VIEW_ROWS / 2);
  for (int i = 0; i < MAX_ZOMBIES; i++) prefetch_rows(game, game->zombies[i].position, 1);
  for (int i = 0; i < MAX_COWS; i++) prefetch_rows(game, game->cows[i].position, 1);
  for (int i = 0; i < MAX_SKELETONS; i++) prefetch_rows(game, game->skeletons[i].position, 1);
}

static void step(classic_game* game, const int32_t* given, shoal_key key, shoal_env_call* call) {
  prefetch_surroundings(game);
  shoal_key rest = shoal_key_child(key, 0);
  classic_mob_draws draws;
  SHOAL_VARIANT(shoal_classic_draw_for_mobs)(shoal_key_split(&rest), &draws);
  shoal_key spawn_key = shoal_key_child(rest, 1);

  classic_params params = read_params(call);
  int achievements = count_achievements(game);
  int32_t health = game->health;
  int32_t action = game->is_sleeping ? ACTION_NOOP : *given;

  shoal_classic_craft(game, action);
  if (action == ACTION_DO) shoal_classic_interact(game, shoal_key_child(key, 1));
  shoal_classic_place(game, action);
  shoal_classic_move_player(game, action);
  shoal_classic_move_mobs(game, &draws, &params);
  shoal_classic_spawn_mobs(game, spawn_key, &params);
  shoal_classic_grow_plants(game);
  shoal_classic_update_vitals(game, action);
  game->light_level = craftax_light_level(++game->timestep, params.day_length);

  call->reward = (float)(count_achievements(game) - achievements) +
                 (float)(game->health - health) * health_reward;
  call->terminated = game->health <= 0;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  for (size_t i = 0; i < count; i++) {
    const classic_game* game = (const classic_game*)data->state[0] + first + i;
    shoal_classic_observe(game, (float*)outputs[OBS] + i * OBS_SIZE);
    uint8_t* earned = (uint8_t*)outputs[ACHIEVEMENTS] + i * NUM_ACHIEVEMENTS;
    for (int j = 0; j < NUM_ACHIEVEMENTS; j++) earned[j] = game->achievements[j] != 0;
  }
}

static void render(const shoal_data* data, size_t row, uint8_t* rgb) {
  shoal_classic_draw((const classic_game*)data->state[0] + row, rgb);
}

// clang-format off
#define CHANCE_PARAM(name, preset) {name, preset, -1e30, 1e30, .is_param = true}

SHOAL_KEYED_ENV(classic_game,
    .name = "CraftaxClassic",
    .layout.state[0].parts = shoal_classic_parts,
    .layout.outputs = {
        [OBS] = {"obs", SHOAL_FLOAT32, {OBS_SIZE}, .range = {0, 1}},
        [ACHIEVEMENTS] = {"achievements", SHOAL_BOOL, {NUM_ACHIEVEMENTS}, .is_info = true}},
    .layout.action = {"action", SHOAL_INT32, .choices = NUM_ACTIONS},
    .layout.frame =
        {"frame", SHOAL_UINT8, {FRAME_ROWS * CRAFTAX_TILE, FRAME_COLUMNS * CRAFTAX_TILE, 3}},
    .layout.fields = shoal_classic_fields,
    .layout.array_params_ = angles,
    .options = {
        [DAY_LENGTH] = {"day_length", 300, 1, 1e30, .is_param = true},
        [ALWAYS_DIAMOND] = {"always_diamond", 1, 0, 1, .whole = true, .is_param = true},
        [ZOMBIE_HEALTH] = WHOLE_PARAM("zombie_health", 5),
        [COW_HEALTH] = WHOLE_PARAM("cow_health", 3),
        [SKELETON_HEALTH] = WHOLE_PARAM("skeleton_health", 3),
        [DESPAWN_DISTANCE] = WHOLE_PARAM("mob_despawn_distance", 14),
        [COW_CHANCE] = CHANCE_PARAM("spawn_cow_chance", 0.1),
        [ZOMBIE_BASE_CHANCE] = CHANCE_PARAM("spawn_zombie_base_chance", 0.02),
        [ZOMBIE_NIGHT_CHANCE] = CHANCE_PARAM("spawn_zombie_night_chance", 0.1),
        [SKELETON_CHANCE] = CHANCE_PARAM("spawn_skeleton_chance", 0.05)},
    .observe = observe,
    .render = render,
    .open_scratch = craftax_open_scratch,
    .close_scratch = free,
    .get = shoal_classic_get,
    .set = shoal_classic_set,
    .step_nanos = 1200,
);
// clang-format on
