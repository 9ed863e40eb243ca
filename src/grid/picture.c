// Choosing a picture's tiles, and putting them together.

#include "grid/picture.h"

#include <stdlib.h>
#include <string.h>

enum { RGB = 3, COMMON_TILE_SIZE = 8 };

//--------------------------------------- choosing tiles ------------------------------------------

// The tiles of one picture.
typedef struct tile_map {
  size_t width, height;
  grid_tile tiles[GRID_MAX_AREA];  // row-major
} tile_map;

// `seen` is the agent's encoded view, as view.h lays it out.
static void map_view(const grid_picture_config* config, const uint8_t* seen, grid_tile* tiles) {
  int size = config->view->size;
  for (int x = 0; x < size; x++) {
    for (int y = 0; y < size; y++, seen += GRID_CHANNELS) {
      bool is_highlighted = config->has_highlight & (seen[GRID_TYPE] != TYPE_UNSEEN);
      tiles[y * size + x] = (grid_tile)(grid_tile_of(seen) + is_highlighted);
    }
  }
  grid_tile* agent = &tiles[(size - 1) * size + size / 2];
  *agent = grid_tile_with_agent(*agent, NORTH);
}

static void map_grid(const grid_picture_config* config, const uint8_t* seen, const grid_cell* cells,
                     const grid_episode* episode, grid_tile* tiles) {
  const grid_view_config* view = config->view;
  for (int i = 0; i < view->width * view->height; i++) {
    tiles[i] = grid_tile_of(view->tables->encodings[cells[i]]);
  }
  for (int i = 0; config->has_highlight && i < view->size; i++) {
    for (int depth = view->size - 1; depth >= 0; depth--, seen += GRID_CHANNELS) {
      grid_point at = grid_point_in_view(episode, depth, i - view->size / 2);
      if (!grid_view_contains(view, at)) continue;
      tiles[at.y * view->width + at.x] |= seen[GRID_TYPE] != TYPE_UNSEEN;
    }
  }
  grid_point at = grid_unpack(episode->agent);
  if (!grid_view_contains(view, at)) return;
  grid_tile* agent = &tiles[at.y * view->width + at.x];
  *agent = grid_tile_with_agent(*agent, episode->direction);
}

static void map_tiles(const grid_picture_config* config, const grid_cell* cells,
                      const grid_episode* episode, tile_map* map) {
  uint8_t seen[GRID_MAX_VIEW * GRID_MAX_VIEW * GRID_CHANNELS];
  shoal_grid_view(config->view, cells, episode, 1, seen);
  grid_point extent = grid_picture_cells(config);
  map->width = (size_t)extent.x;
  map->height = (size_t)extent.y;
  memset(map->tiles, 0, map->width * map->height * sizeof *map->tiles);
  if (config->is_partial) {
    map_view(config, seen, map->tiles);
  } else {
    map_grid(config, seen, cells, episode, map->tiles);
  }
}

//---------------------------------------- from an atlas ------------------------------------------

uint8_t* shoal_grid_make_atlas(const grid_picture_config* config) {
  size_t size = (size_t)config->tile_size;
  size_t tile_bytes = size * size * RGB;
  uint8_t* atlas = calloc(GRID_NUM_TILES, tile_bytes);
  if (!atlas) return NULL;

  // draw each appearance that a cell can have, with every agent and highlight
  bool is_drawn[GRID_NUM_TILES] = {false};
  for (int cell = 0; cell <= UINT8_MAX; cell++) {
    grid_tile bare = grid_tile_of(config->view->tables->encodings[cell]);
    if (is_drawn[bare]) continue;
    is_drawn[bare] = true;
    for (size_t tile = bare; tile < bare + (size_t)GRID_COLOR_STRIDE; tile++) {
      shoal_grid_draw_tile((grid_tile)tile, config->tile_size, atlas + tile * tile_bytes,
                           size * RGB);
    }
  }
  return atlas;
}

// Copies a map's tiles. It is inlined so that a constant `size` turns each memcpy into two moves.
__attribute__((always_inline)) static inline void copy_tiles(const tile_map* map,
                                                             const uint8_t* atlas, size_t size,
                                                             uint8_t* restrict rgb) {
  size_t line_bytes = size * RGB;
  size_t pitch = map->width * line_bytes;
  const grid_tile* tile = map->tiles;
  for (size_t y = 0; y < map->height; y++, rgb += size * pitch) {
    for (size_t x = 0; x < map->width; x++) {
      const uint8_t* from = atlas + *tile++ * size * line_bytes;
#pragma GCC unroll 8
      for (size_t line = 0; line < size; line++) {
        memcpy(rgb + line * pitch + x * line_bytes, from + line * line_bytes, line_bytes);
      }
    }
  }
}

void shoal_grid_copy_picture(const grid_picture_config* config, const uint8_t* atlas,
                             const grid_cell* cells, const grid_episode* episode, uint8_t* rgb) {
  tile_map map;
  map_tiles(config, cells, episode, &map);
  if (config->tile_size == COMMON_TILE_SIZE) {
    copy_tiles(&map, atlas, COMMON_TILE_SIZE, rgb);
  } else {
    copy_tiles(&map, atlas, (size_t)config->tile_size, rgb);
  }
}

//--------------------------------------- without an atlas ----------------------------------------

void shoal_grid_draw_picture(const grid_picture_config* config, const grid_cell* cells,
                             const grid_episode* episode, uint8_t* rgb) {
  tile_map map;
  map_tiles(config, cells, episode, &map);
  size_t size = (size_t)config->tile_size;
  size_t line_bytes = size * RGB;
  size_t pitch = map.width * line_bytes;

  // draw each tile where it first appears, and copy it from there
  const uint8_t* drawn[GRID_NUM_TILES] = {NULL};
  for (size_t i = 0; i < map.width * map.height; i++) {
    grid_tile tile = map.tiles[i];
    uint8_t* to = rgb + i / map.width * size * pitch + i % map.width * line_bytes;
    if (!drawn[tile]) {
      shoal_grid_draw_tile(tile, config->tile_size, to, pitch);
      drawn[tile] = to;
      continue;
    }
    for (size_t line = 0; line < size; line++) {
      memcpy(to + line * pitch, drawn[tile] + line * pitch, line_bytes);
    }
  }
}
