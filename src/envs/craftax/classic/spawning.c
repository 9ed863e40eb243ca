// Spawning mobs, each on a free cell of its own ground in a ring around the player.

#include "envs/craftax/classic/systems.h"

typedef struct species {
  classic_mob* slots;
  int num_slots;
  float chance;  // in each step
  int32_t health;
  int32_t least_distance;
  bool takes_grass;
  bool takes_paths;
} species;

// Returns the set of a row's cells that are less than `reach` columns from `centre`.
static uint64_t columns_near(int64_t centre, int64_t reach) {
  int64_t first = centre - reach + 1 > 0 ? centre - reach + 1 : 0;
  int64_t end = centre + reach < MAP_SIZE ? centre + reach : MAP_SIZE;
  return first < end ? UINT64_MAX >> (MAP_SIZE - (end - first)) << first : 0;
}

// Writes the set of cells where a mob could spawn, and returns whether there is any.
static bool find_cells(const classic_game* game, const species* kind, int32_t despawn_distance,
                       uint64_t cells[MAP_SIZE]) {
  uint64_t any = 0;
  for (int row = 0; row < MAP_SIZE; row++) {
    int64_t rows_away = magnitude(row - game->position.row);
    uint64_t ring = columns_near(game->position.column, despawn_distance - rows_away) &
                    ~columns_near(game->position.column, kind->least_distance - rows_away);
    uint64_t ground = 0;
    if (ring && kind->takes_grass) {
      ground |= shoal_craftax_find_in_row(game->map[row], MAP_SIZE, BLOCK_GRASS);
    }
    if (ring && kind->takes_paths) {
      ground |= shoal_craftax_find_in_row(game->map[row], MAP_SIZE, BLOCK_PATH);
    }
    cells[row] = ring & ground & ~game->mob_map[row];
    any |= cells[row];
  }
  return any;
}

// May fill a free slot. `whether` and `where` are the parents of the keys of its two draws.
static void spawn(classic_game* game, const species* kind, shoal_key whether, shoal_key where,
                  const classic_params* params) {
  classic_mob* mob = find_free_slot(kind->slots, kind->num_slots);
  if (!mob) {
    // the reference then enters the first slot's mob in the map again
    set_mob_map(game, kind->slots[0].position, true);
    return;
  }
  if (draw_uniform(&whether) >= kind->chance) return;
  uint64_t cells[MAP_SIZE];
  if (!find_cells(game, kind, params->despawn_distance, cells)) return;

  int cell = shoal_craftax_choose_cell(shoal_key_child(where, 1), cells, MAP_SIZE, params->scratch);
  mob->position = (craftax_point){cell / MAP_SIZE, cell % MAP_SIZE};
  mob->health = kind->health;
  mob->is_present = true;
  set_mob_map(game, mob->position, true);
}

void shoal_classic_spawn_mobs(classic_game* game, shoal_key key, const classic_params* params) {
  float dark = 1 - game->light_level;
  float zombie_chance = params->zombie_base_chance + params->zombie_night_chance * (dark * dark);
  const species kinds[] = {
      {game->cows, MAX_COWS, params->cow_chance, params->cow_health, 4, true, false},
      {game->zombies, MAX_ZOMBIES, zombie_chance, params->zombie_health, 10, true, true},
      {game->skeletons, MAX_SKELETONS, params->skeleton_chance, params->skeleton_health, 10, false,
       true}};
  for (int i = 0; i < 3; i++) {
    shoal_key where = shoal_key_child(key, 0);
    spawn(game, &kinds[i], key, where, params);
    if (i < 2) key = shoal_key_child(where, 0);
  }
}
