// Drawing one cell as a square of RGB pixels, with the pixels of the reference's render_tile.
//
// A tile is a stack of flat shapes on black: two grid lines, the cell's object, and the agent's
// triangle. Coordinates run from 0 to 1 across the tile. Each pixel is the mean of 3 by 3 samples,
// rounded down, and a sample has the color of the top shape that covers its center. A highlighted
// tile, which marks a cell that the agent sees, has every sample blended with white.

#ifndef SHOAL_GRID_TILES_H_
#define SHOAL_GRID_TILES_H_

#include <stddef.h>

#include "grid/encoding.h"

enum { GRID_MAX_TILE_SIZE = 1024 };  // in pixels

// A number for all that a tile shows. From the lowest digit up, it has the highlight, the agent,
// the color, and the figure: the cell's type, or a number past the types for a door that is shut.
typedef uint16_t grid_tile;
enum {
  GRID_HIGHLIGHTED = 1,
  GRID_AGENT_STRIDE = 2,  // times 1 + the agent's direction
  GRID_COLOR_STRIDE = GRID_AGENT_STRIDE * (1 + GRID_NUM_DIRECTIONS),
  GRID_FIGURE_STRIDE = GRID_COLOR_STRIDE * GRID_NUM_COLORS,
  GRID_NUM_FIGURES = TYPE_LAVA + STATE_LOCKED + 1,
  GRID_NUM_TILES = GRID_FIGURE_STRIDE * GRID_NUM_FIGURES,
};

// Returns the tile of an encoded cell, with no agent and no highlight. Unseen looks like empty.
static inline grid_tile grid_tile_of(const uint8_t code[GRID_CHANNELS]) {
  int figure = code[GRID_STATE] ? TYPE_LAVA + code[GRID_STATE] : code[GRID_TYPE];
  return (grid_tile)(figure * GRID_FIGURE_STRIDE + code[GRID_COLOR] * GRID_COLOR_STRIDE);
}

static inline grid_tile grid_tile_with_agent(grid_tile tile, int direction) {
  return (grid_tile)(tile + GRID_AGENT_STRIDE * (1 + (direction & 3)));
}

// Draws a tile of `size` by `size` pixels, whose rows are `pitch` bytes apart.
void shoal_grid_draw_tile(grid_tile tile, int size, uint8_t* pixels, size_t pitch);

#endif  // SHOAL_GRID_TILES_H_
