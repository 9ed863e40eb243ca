// What the agent sees: the square ahead of it, less what walls and shut doors hide.

#ifndef SHOAL_ENVS_MINIGRID_VIEW_H_
#define SHOAL_ENVS_MINIGRID_VIEW_H_

#include <stddef.h>

#include "envs/minigrid/state.h"

enum { GRID_USUAL_VIEW = 7, GRID_MOST_VIEW = 31 };

typedef struct grid_camera {
  int width, height;  // of the grid, which has at least 8 cells
  int size;           // of the view; odd
  bool sees_through_walls;
} grid_camera;

// Fills the tables that all views share. Call it before the first; any thread may, at any time.
void shoal_grid_prepare_views(void);

// Writes the images of `count` envs, each as uint8 [size, size, 3].
void shoal_grid_view(const grid_camera* camera, const grid_cell* cells,
                     const grid_episode* episodes, size_t count, uint8_t* images);

#endif  // SHOAL_ENVS_MINIGRID_VIEW_H_
