// Making a map: terrain from four noises, and then ores and trees from a draw for each cell.

#include "envs/craftax/classic/systems.h"
#include "envs/craftax/noise.h"

enum { CENTRE = MAP_SIZE / 2, CLEARING = 5 };

// The keys of a map's draws, which the reference splits from one in this order.
typedef struct map_keys {
  shoal_key water, mountain, tunnels, coal, iron, diamonds, forest, trees, sure_diamond;
} map_keys;

static map_keys split_keys(shoal_key key) {
  map_keys keys;
  keys.water = shoal_key_split(&key);
  key = shoal_key_child(key, 0);
  keys.mountain = shoal_key_split(&key);
  keys.tunnels = shoal_key_split(&key);
  key = shoal_key_child(key, 0);
  keys.coal = shoal_key_split(&key);
  keys.iron = shoal_key_split(&key);
  keys.diamonds = shoal_key_split(&key);
  keys.forest = shoal_key_split(&key);
  keys.trees = key;
  keys.sure_diamond = shoal_key_child(key, 1);
  return keys;
}

static void draw_noises(const map_keys* keys, const double* const* turns, craftax_relief* noises) {
  const craftax_lattice coarse = {MAP_SIZE, MAP_SIZE / 16, MAP_SIZE / 16};
  const craftax_lattice tunnels = {MAP_SIZE, MAP_SIZE / 8, MAP_SIZE / 2};
  const craftax_lattice forest = {MAP_SIZE, MAP_SIZE / 4, MAP_SIZE / 4};
  craftax_noise(keys->water, coarse, turns[CRAFTAX_WATER_NOISE], noises->water);
  craftax_noise(keys->mountain, coarse, turns[CRAFTAX_MOUNTAIN_NOISE], noises->mountain);
  craftax_noise(keys->tunnels, tunnels, turns[CRAFTAX_TUNNEL_NOISE], noises->tunnels);
  craftax_noise(keys->forest, forest, turns[CRAFTAX_FOREST_NOISE], noises->forest);
}

// Lowers the water and the mountains near the centre, so that the player starts in a clearing.
// Adding 1 and taking it away rounds the other cells as the reference does.
static void make_clearing(craftax_relief* noises) {
  for (int i = 0; i < MAP_CELLS; i++) {
    int distance = magnitude(i / MAP_SIZE - CENTRE) + magnitude(i % MAP_SIZE - CENTRE);
    float remoteness = (float)(distance < CLEARING ? distance : CLEARING) * 0.2F;
    noises->water[i] = noises->water[i] + remoteness - 1;
    noises->mountain[i] = noises->mountain[i] + 0.05F + remoteness - 1;
  }
}

// Writes every block but ores and trees. Tunnels run both ways, by one noise and its transpose.
static void lay_terrain(const craftax_relief* restrict noises, uint8_t* restrict map) {
  uint8_t is_tunnel[MAP_CELLS];
  uint8_t is_crossing[MAP_CELLS];
  for (int i = 0; i < MAP_CELLS; i++) is_tunnel[i] = noises->tunnels[i] > 0.8F;
  for (int row = 0; row < MAP_SIZE; row++) {
    for (int column = 0; column < MAP_SIZE; column++) {
      is_crossing[row * MAP_SIZE + column] = is_tunnel[column * MAP_SIZE + row];
    }
  }

  // the conditions are masks of all ones, as a compiler would branch on them and not vectorise
  for (int i = 0; i < MAP_CELLS; i++) {
    int is_mountain = -(noises->mountain[i] > 0.7F);
    int is_deep = -(noises->mountain[i] > 0.85F);
    int is_cave = is_deep & -(noises->water[i] > 0.4F);
    int block = BLOCK_GRASS;
    block ^= (block ^ BLOCK_SAND) & -(noises->water[i] > 0.6F);
    block ^= (block ^ BLOCK_WATER) & -(noises->water[i] > 0.7F);
    block ^= (block ^ BLOCK_STONE) & is_mountain;
    block ^= (block ^ BLOCK_PATH) & ((is_mountain & -(is_tunnel[i] | is_crossing[i])) | is_cave);
    block ^= (block ^ BLOCK_LAVA) & is_deep & -(noises->forest[i] > 0.7F);
    map[i] = (uint8_t)block;
  }
}

// Lists the cells that have a block, and where a noise is above a threshold.
static void list_cells(const uint8_t* map, uint8_t block, const float* noise, float threshold,
                       craftax_cell_list* list) {
  int count = 0;
  for (int first = 0; first < MAP_CELLS; first += MAP_SIZE) {
    uint8_t fits[MAP_SIZE];
    for (int i = 0; i < MAP_SIZE; i++) {
      fits[i] = (map[first + i] == block) & (noise[first + i] > threshold);
    }
    for (uint64_t rest = shoal_craftax_find_in_row(fits, MAP_SIZE, 1); rest; rest &= rest - 1) {
      list->cells[count++] = (uint16_t)(first + __builtin_ctzll(rest));
    }
  }
  memset(list->cells + count, 0, CRAFTAX_DRAWS_AT_ONCE * sizeof *list->cells);
  list->count = count;
}

// Draws the listed elements of uniform(key, map.shape).
static void draw_cells(shoal_key key, craftax_cell_list* list) {
  int padded =
      (list->count + CRAFTAX_DRAWS_AT_ONCE - 1) / CRAFTAX_DRAWS_AT_ONCE * CRAFTAX_DRAWS_AT_ONCE;
  for (int i = 0; i < padded; i++) list->draws[i] = shoal_key_uniform(key, list->cells[i], 0, 1);
}

// Turns each listed cell that is still stone into an ore, with a chance.
static void scatter_ore(uint8_t* map, craftax_cell_list* list, shoal_key key, float chance,
                        uint8_t ore) {
  draw_cells(key, list);
  for (int i = 0; i < list->count; i++) {
    if (list->draws[i] < chance && map[list->cells[i]] == BLOCK_STONE) map[list->cells[i]] = ore;
  }
}

static void scatter_ores_and_trees(const map_keys* keys, const craftax_relief* noises,
                                   craftax_cell_list* restrict list, uint8_t* restrict map) {
  list_cells(map, BLOCK_STONE, noises->mountain, 0, list);
  scatter_ore(map, list, keys->coal, 0.04F, BLOCK_COAL);
  scatter_ore(map, list, keys->iron, 0.03F, BLOCK_IRON);
  list_cells(map, BLOCK_STONE, noises->mountain, 0.8F, list);
  scatter_ore(map, list, keys->diamonds, 0.005F, BLOCK_DIAMOND);

  list_cells(map, BLOCK_GRASS, noises->forest, 0.5F, list);
  draw_cells(keys->trees, list);
  for (int i = 0; i < list->count; i++) {
    map[list->cells[i]] = list->draws[i] > 0.8F ? BLOCK_TREE : BLOCK_GRASS;
  }
}

// Puts a block in the place of one stone, or in the first cell if there is none.
static void replace_one_stone(classic_game* game, shoal_key key, uint8_t block,
                              craftax_scratch* scratch) {
  uint64_t stones[MAP_SIZE];
  for (int row = 0; row < MAP_SIZE; row++) {
    stones[row] = shoal_craftax_find_in_row(game->map[row], MAP_SIZE, BLOCK_STONE);
  }
  int cell = shoal_craftax_choose_cell(key, stones, MAP_SIZE, scratch);
  game->map[cell / MAP_SIZE][cell % MAP_SIZE] = block;
}

void SHOAL_VARIANT(shoal_classic_generate_map)(classic_game* game, shoal_key key,
                                               const classic_params* params,
                                               const double* const turns[CRAFTAX_NUM_NOISES]) {
  map_keys keys = split_keys(key);
  craftax_relief* noises = &params->scratch->relief;
  draw_noises(&keys, turns, noises);
  make_clearing(noises);
  lay_terrain(noises, (uint8_t*)game->map);
  scatter_ores_and_trees(&keys, noises, &params->scratch->list, (uint8_t*)game->map);
  game->map[CENTRE][CENTRE] = BLOCK_GRASS;
  replace_one_stone(game, keys.sure_diamond, params->always_diamond ? BLOCK_DIAMOND : BLOCK_STONE,
                    params->scratch);
}
