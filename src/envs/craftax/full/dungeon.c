// A floor of rooms joined by corridors: the dungeon, the sewers and the vault.
//
// The map has 3 by 3 chunks, and eight of them get a room. A room may reach into the next chunk, or
// past the map's edge, where it is cut off.

#include <string.h>

#include "envs/craftax/full/systems.h"

enum { NUM_ROOMS = 8, CHUNK = 16, CHUNKS_ACROSS = SIDE / CHUNK };
enum { NUM_CHUNKS = CHUNKS_ACROSS * CHUNKS_ACROSS, SMALLEST_ROOM = 5, LARGEST_ROOM = 9 };

typedef struct style {
  uint8_t special;  // a block in the first room
  uint8_t fountain;
  uint8_t puddle;  // what a tenth of the paths become
} style;

static const style styles[NUM_FLOORS] = {[DUNGEON] = {PATH, FOUNTAIN, PATH},
                                         [SEWERS] = {ICE_TABLE, WATER, WATER},
                                         [VAULT] = {FIRE_TABLE, FOUNTAIN, PATH}};

// Draws elements `index` and `index + 1` of randint, from `low` to before `high`.
static point draw_point(shoal_key key, uint32_t index, int32_t low, point high) {
  return (point){shoal_key_randint(key, index, low, high.row),
                 shoal_key_randint(key, index + 1, low, high.column)};
}

static void add_room(terrain* land, point corner, point size, uint8_t fountain, shoal_key* key) {
  point last = subtract_points(size, (point){1, 1});
  for (int32_t i = 0; i < size.row * size.column; i++) {
    point within = {i / size.column, i % size.column};
    point at = add_points(corner, within);
    put_block(land, at, PATH);
    bool is_corner = within.row % last.row == 0 && within.column % last.column == 0;
    if (is_corner && is_on_map(at)) land->items[cell_of(at)] = TORCH;
  }

  put_block(land, add_points(corner, draw_point(shoal_key_split(key), 0, 1, last)), CHEST);
  if (draw_unit(shoal_key_child(*key, 2)) > 0.5F) {
    put_block(land, add_points(corner, draw_point(shoal_key_child(*key, 1), 0, 1, last)), fountain);
  }
  *key = shoal_key_child(*key, 0);
}

// Writes each room's top left corner, which is always on the map.
static void add_rooms(terrain* land, const style* look, shoal_key sizes_key, shoal_key key,
                      point* corners) {
  bool is_taken[NUM_CHUNKS] = {false};
  for (uint32_t room = 0; room < NUM_ROOMS; room++) {
    float weights[NUM_CHUNKS];
    for (int i = 0; i < NUM_CHUNKS; i++) weights[i] = (float)!is_taken[i];
    int32_t chunk = (int32_t)choose_weighted(shoal_key_split(&key), weights, NUM_CHUNKS);
    is_taken[chunk] = true;

    point slack = {CHUNK - SMALLEST_ROOM, CHUNK - SMALLEST_ROOM};
    point origin = {chunk % CHUNKS_ACROSS * CHUNK, chunk / CHUNKS_ACROSS * CHUNK};
    corners[room] = add_points(origin, draw_point(shoal_key_split(&key), 0, 0, slack));
    point too_large = {LARGEST_ROOM + 1, LARGEST_ROOM + 1};
    point size = draw_point(sizes_key, 2 * room, SMALLEST_ROOM, too_large);
    add_room(land, corners[room], size, look->fountain, &key);
  }
}

// Digs along a row and then along a column.
static void dig(terrain* land, point at, point to) {
  while (!is_same_point(at, to)) {
    point gap = subtract_points(to, at);
    at = add_points(at, gap.column ? (point){0, sign(gap.column)} : (point){sign(gap.row), 0});
    if (land->blocks[cell_of(at)] == WALL) land->blocks[cell_of(at)] = PATH;
  }
}

// Joins each room to an earlier one, or to the last.
static void add_corridors(terrain* land, const point* corners, shoal_key key) {
  for (int room = 0; room < NUM_ROOMS; room++) {
    float weights[NUM_ROOMS];
    for (int i = 0; i < NUM_ROOMS; i++) weights[i] = (float)(i < room || i == NUM_ROOMS - 1);
    dig(land, corners[room], corners[choose_weighted(shoal_key_split(&key), weights, NUM_ROOMS)]);
    key = nth_subkey(key, 0);
  }
}

static bool borders_on_room(const terrain* land, point at) {
  for (int way = LEFT; way <= DOWN; way++) {
    point next = add_points(at, step_of(way));
    uint64_t rock = BLOCK(WALL) | BLOCK(WALL_MOSS) | BLOCK(DARKNESS);
    if (is_on_map(next) && !is_among(land->blocks[cell_of(next)], rock)) return true;
  }
  return false;
}

// Turns the inside of walls into darkness, and adds moss and puddles.
static void decorate(terrain* land, const style* look, shoal_key key) {
  static const float sums[] = {0.9F, 1};
  for (uint32_t cell = 0; cell < NUM_CELLS; cell++) {
    uint8_t* block = &land->blocks[cell];
    uint8_t rare = *block;
    if (*block == WALL && !borders_on_room(land, place_of(cell))) rare = *block = DARKNESS;
    if (*block == WALL) rare = WALL_MOSS;
    if (*block == PATH && land->items[cell] == NO_ITEM) rare = look->puddle;
    if (rare != *block && shoal_key_choice(key, cell, sums, 2)) *block = rare;
  }
}

void shoal_full_make_dungeon(terrain* land, int floor, shoal_key key, craftax_scratch* scratch) {
  const style* look = &styles[floor];
  memset(land->blocks, WALL, NUM_CELLS);
  memset(land->light, FULL_LIGHT, NUM_CELLS);

  point corners[NUM_ROOMS];
  shoal_key sizes_key = shoal_key_child(key, 2);
  key = shoal_key_child(key, 0);
  add_rooms(land, look, sizes_key, shoal_key_split(&key), corners);
  add_corridors(land, corners, shoal_key_split(&key));
  put_block(land, add_points(corners[0], (point){2, 2}), look->special);
  decorate(land, look, shoal_key_split(&key));

  land->ladder_down = shoal_full_draw_by_share(land, PATH, shoal_key_split(&key), scratch);
  land->ladder_up = shoal_full_draw_by_count(land, PATH, shoal_key_split(&key));
  land->items[cell_of(land->ladder_down)] = LADDER_DOWN;
  land->items[cell_of(land->ladder_up)] = LADDER_UP;
}
