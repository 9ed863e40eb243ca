// A floor that is shaped by noise: the overworld, the mines, the realms and the graveyard.
//
// Four fields of noise give the sea, the mountains, the tunnels through those and the forests. The
// first two are lowered towards the middle of the map, which leaves a clearing.

#include <string.h>

#include "envs/craftax/full/systems.h"
#include "envs/craftax/noise.h"

enum { NUM_VEINS = 5, LADDER_LIGHT_REACH = 4 };

// A block that takes the place of another by chance.
typedef struct vein {
  uint8_t host;
  uint8_t ore;
  float chance;
} vein;

typedef struct style {
  uint8_t ground, sea, coast, rock, tunnel, tree, lava;
  uint8_t centre;      // the block in the middle of the map
  uint8_t ladders_on;  // the block that ladders stand on
  bool is_lit;
  float sea_level;
  float clearing;  // mountains rise by 1 over this distance from the middle
  float rise;      // up to this much
  float forest;    // trees grow where their noise is above this
  float sparsity;  // and a uniform draw is above this
  vein veins[NUM_VEINS];
} style;

// clang-format off
static const style styles[NUM_FLOORS] = {
    [OVERWORLD] = {
        GRASS, WATER, SAND, STONE, PATH, TREE, LAVA, .centre = GRASS, .ladders_on = PATH,
        .is_lit = true, .sea_level = 0.7F, .clearing = 5, .rise = 1, .forest = 0.5F,
        .sparsity = 0.8F,
        {{STONE, COAL, 0.03F}, {STONE, IRON, 0.02F}, {STONE, DIAMOND, 0.001F}}},
    [GNOMISH_MINES] = {
        PATH, WATER, PATH, STONE, STONE, STALAGMITE, LAVA, .centre = PATH, .ladders_on = PATH,
        .sea_level = 0.7F, .clearing = 17, .rise = 1.5F, .forest = 0.5F, .sparsity = 0.8F,
        {{STONE, COAL, 0.04F}, {STONE, IRON, 0.02F}, {STONE, DIAMOND, 0.005F},
         {STONE, SAPPHIRE, 0.0025F}, {STONE, RUBY, 0.0025F}}},
    [TROLL_MINES] = {
        PATH, WATER, PATH, STONE, STONE, STALAGMITE, LAVA, .centre = PATH, .ladders_on = PATH,
        .sea_level = 0.7F, .clearing = 17, .rise = 1.5F, .forest = 0.5F, .sparsity = 0.8F,
        {{STONE, COAL, 0.04F}, {STONE, IRON, 0.03F}, {STONE, DIAMOND, 0.01F},
         {STONE, SAPPHIRE, 0.01F}, {STONE, RUBY, 0.01F}}},
    [FIRE_REALM] = {
        FIRE_GRASS, LAVA, SAND, STONE, STONE, FIRE_TREE, LAVA, .centre = FIRE_GRASS,
        .ladders_on = FIRE_GRASS, .is_lit = true,
        .sea_level = 0.5F, .clearing = 5, .rise = 1, .forest = 0.5F, .sparsity = 0.8F,
        {{STONE, COAL, 0.05F}, [4] = {STONE, RUBY, 0.025F}}},
    [ICE_REALM] = {
        ICE_GRASS, WATER, ICE_GRASS, STONE, STONE, ICE_SHRUB, WATER, .centre = ICE_GRASS,
        .ladders_on = ICE_GRASS,
        .sea_level = 0.5F, .clearing = 17, .rise = 1.5F, .forest = 0.5F, .sparsity = 0.4F,
        {[2] = {STONE, DIAMOND, 0.005F}, {STONE, SAPPHIRE, 0.02F}}},
    [GRAVEYARD] = {
        PATH, PATH, PATH, WALL, WALL, GRAVE, WALL, .centre = NECROMANCER, .ladders_on = PATH,
        .sea_level = 0.7F, .clearing = 10, .rise = 10, .forest = -1, .sparsity = 0.95F,
        {{WALL, WALL_MOSS, 0.1F}, {GRAVE, GRAVE2, 0.333F}, {GRAVE, GRAVE3, 0.5F}}},
};
// clang-format on

static const point middle = {SIDE / 2, SIDE / 2};
static const float coast_level = 0.6F;
static const float mountain_level = 0.7F;
static const float peak_level = 0.85F;  // above it lie caves and lava

static float at_most(float value, float limit) {
  return value < limit ? value : limit;
}

static void draw_relief(craftax_relief* noise, const double* const* turns, shoal_key* key) {
  const craftax_lattice coarse = {SIDE, SIDE / 16, SIDE / 16};
  const craftax_lattice tunnels = {SIDE, SIDE / 8, SIDE / 2};
  const craftax_lattice forest = {SIDE, SIDE / 4, SIDE / 4};
  craftax_noise(shoal_key_split(key), coarse, turns[CRAFTAX_WATER_NOISE], noise->water);
  *key = after_splits(*key, 1);
  craftax_noise(shoal_key_split(key), coarse, turns[CRAFTAX_MOUNTAIN_NOISE], noise->mountain);
  craftax_noise(shoal_key_split(key), tunnels, turns[CRAFTAX_TUNNEL_NOISE], noise->tunnels);
  *key = after_splits(*key, 1);
  craftax_noise(shoal_key_split(key), forest, turns[CRAFTAX_FOREST_NOISE], noise->forest);
}

// Lowers the sea and the mountains near the middle. It multiplies by reciprocals, as XLA does.
static void make_clearing(craftax_relief* noise, const style* look) {
  float slope = 1 / look->clearing;
  for (int32_t row = 0; row < SIDE; row++) {
    for (int32_t column = 0; column < SIDE; column++) {
      point gap = subtract_points((point){row, column}, middle);
      float distance = sqrtf((float)(gap.row * gap.row + gap.column * gap.column));
      int cell = row * SIDE + column;
      noise->water[cell] = noise->water[cell] + at_most(distance * 0.2F, 1) - 1;
      noise->mountain[cell] =
          noise->mountain[cell] + 0.05F + at_most(distance * slope, look->rise) - 1;
    }
  }
}

static bool is_volcanic(const craftax_relief* noise, uint32_t cell) {
  return noise->mountain[cell] > peak_level && noise->forest[cell] > 0.7F;
}

static uint8_t bare_block(const craftax_relief* noise, const style* look, uint32_t cell) {
  float water = noise->water[cell];
  if (is_volcanic(noise, cell)) return look->lava;
  if (noise->mountain[cell] > mountain_level) {
    bool is_cave = noise->mountain[cell] > peak_level && water > 0.4F;
    uint32_t transposed = cell % SIDE * SIDE + cell / SIDE;
    bool is_tunnel = noise->tunnels[cell] > 0.8F || noise->tunnels[transposed] > 0.8F;
    return is_cave || is_tunnel ? look->tunnel : look->rock;
  }
  if (water > look->sea_level) return look->sea;
  return water > coast_level ? look->coast : look->ground;
}

static void add_trees(terrain* land, const craftax_relief* noise, const style* look,
                      shoal_key key) {
  for (uint32_t cell = 0; cell < NUM_CELLS; cell++) {
    if (land->blocks[cell] != look->ground || !(noise->forest[cell] > look->forest)) continue;
    if (shoal_key_uniform(key, cell, 0, 1) > look->sparsity) land->blocks[cell] = look->tree;
  }
}

static void add_ores(terrain* land, const craftax_relief* noise, const style* look, shoal_key key) {
  for (const vein* each = look->veins; each < look->veins + NUM_VEINS; each++) {
    shoal_key own = shoal_key_split(&key);
    for (uint32_t cell = 0; each->chance > 0 && cell < NUM_CELLS; cell++) {
      if (land->blocks[cell] != each->host || is_volcanic(noise, cell)) continue;
      if (shoal_key_bernoulli(own, cell, each->chance)) land->blocks[cell] = each->ore;
    }
  }
}

// Returns where the reference centres the light of a ladder, on one axis. It moves the lit square
// onto the map, and one that would start before the near edge goes to the far one.
static int32_t light_centre(int32_t ladder) {
  int32_t last = SIDE - 1 - LADDER_LIGHT_REACH;
  return ladder < LADDER_LIGHT_REACH ? last : least(ladder, last);
}

static void add_light(terrain* land, const craftax_relief* noise, const style* look) {
  if (look->is_lit) {
    memset(land->light, FULL_LIGHT, NUM_CELLS);
    return;
  }
  point ladder = land->ladder_up;
  shoal_full_light_torch(land, (point){light_centre(ladder.row), light_centre(ladder.column)});
  for (uint32_t cell = 0; look->lava == LAVA && cell < NUM_CELLS; cell++) {
    if (is_volcanic(noise, cell)) shoal_full_light_lava(land, place_of(cell));
  }
}

void shoal_full_make_landscape(terrain* land, int floor, shoal_key key, const params* rules) {
  const style* look = &styles[floor];
  craftax_relief* noise = &rules->scratch->relief;
  draw_relief(noise, rules->turns, &key);
  make_clearing(noise, look);
  for (uint32_t cell = 0; cell < NUM_CELLS; cell++) {
    land->blocks[cell] = bare_block(noise, look, cell);
  }
  add_trees(land, noise, look, key);
  add_ores(land, noise, look, shoal_key_split(&key));

  // without a diamond, the reference writes stone, which shows on a floor that has none
  point chosen = shoal_full_draw_by_share(land, STONE, shoal_key_split(&key), rules->scratch);
  land->blocks[cell_of(chosen)] = floor == OVERWORLD && rules->always_diamond ? DIAMOND : STONE;
  land->blocks[cell_of(middle)] = look->centre;

  land->ladder_down = shoal_full_draw_by_count(land, look->ladders_on, shoal_key_split(&key));
  land->ladder_up = shoal_full_draw_by_count(land, look->ladders_on, shoal_key_split(&key));
  if (floor != GRAVEYARD) land->items[cell_of(land->ladder_down)] = LADDER_DOWN;
  if (floor != GRAVEYARD && floor != OVERWORLD) land->items[cell_of(land->ladder_up)] = LADDER_UP;
  add_light(land, noise, look);
}
