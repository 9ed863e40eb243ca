// What the agent sees: the square ahead of it, less what walls and shut doors hide.

#ifndef SHOAL_ENVS_MINIGRID_VIEW_H_
#define SHOAL_ENVS_MINIGRID_VIEW_H_

#include <stddef.h>

#include "envs/minigrid/state.h"

enum { GRID_USUAL_VIEW = 7, GRID_MOST_VIEW = 31, GRID_NUM_MASKS = 1 << GRID_USUAL_VIEW };

// The tables of a view. A mask has a bit for each cell in one line of the usual view.
typedef struct grid_optics {
  uint8_t codes[UINT8_MAX + 1][4];  // a cell's channels, and a spare byte so that one store does
  uint8_t spreads[GRID_NUM_MASKS][GRID_NUM_MASKS];  // where light gets to, by the clear and the lit
  uint64_t shadows[GRID_NUM_MASKS];                 // the visible cells as 0, among bytes of UNSEEN
} grid_optics;

typedef struct grid_camera {
  int width, height;  // of the grid, which has at least 8 cells
  int size;           // of the view; odd
  bool sees_through_walls;
  const grid_optics* optics;
} grid_camera;

void shoal_grid_fill_optics(grid_optics* optics);

// Writes the images of `count` envs, each as uint8 [size, size, 3].
void shoal_grid_view(const grid_camera* camera, const grid_cell* cells,
                     const grid_episode* episodes, size_t count, uint8_t* images);

#endif  // SHOAL_ENVS_MINIGRID_VIEW_H_
