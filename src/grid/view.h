// The agent's partial view, which is the observation "image": the reference's gen_obs_grid and
// encode.
//
// The view is a square of cells ahead of the agent, who stands in the middle of its nearest line.
// Each cell becomes three bytes: its type, color and state. The agent's own cell shows what it
// carries, and a cell off the grid is a wall.
//
// Walls and closed doors hide what is behind them. Visibility starts at the agent, and is worked
// out a line at a time, away from it. Within a line it spreads sideways through transparent cells,
// and each visible transparent cell reveals its neighbors in that line and the next. A hidden cell
// is all zeros.
//
// The default 7 by 7 view has a fast path, which uses bitboards and lookup tables.

#ifndef SHOAL_GRID_VIEW_H_
#define SHOAL_GRID_VIEW_H_

#include <stddef.h>

#include "grid/encoding.h"

enum { GRID_DEFAULT_VIEW = 7, GRID_MAX_VIEW = 31, GRID_NUM_MASKS = 1 << GRID_DEFAULT_VIEW };

// The lookup tables for views. A mask has a bit for each cell in one line of the default view.
typedef struct grid_view_tables {
  grid_encodings encodings;
  // The mask that is visible in the next line, by this line's transparent mask and visible mask.
  uint8_t visibility[GRID_NUM_MASKS][GRID_NUM_MASKS];
  // A visible mask as a byte per cell: 0 if the cell is visible, and UNSEEN if not.
  uint64_t unseen_masks[GRID_NUM_MASKS];
} grid_view_tables;

// The constants that a view depends on.
typedef struct grid_view_config {
  int width, height;  // of the grid, which has at least 8 cells
  int size;           // the view's side in cells, which is odd
  bool sees_through_walls;
  const grid_view_tables* tables;
} grid_view_config;

static inline bool grid_view_contains(const grid_view_config* view, grid_point at) {
  return (unsigned)at.x < (unsigned)view->width && (unsigned)at.y < (unsigned)view->height;
}

// Returns the point that lies `depth` cells ahead of the agent, and `right` cells to its right.
static inline grid_point grid_point_in_view(const grid_episode* episode, int depth, int right) {
  grid_point ahead = grid_ahead((grid_point){0, 0}, episode->direction);
  return (grid_point){episode->agent.x + ahead.x * depth - ahead.y * right,
                      episode->agent.y + ahead.y * depth + ahead.x * right};
}

void shoal_grid_fill_view_tables(grid_view_tables* tables);

// Writes the encoding of a whole grid, as uint8 [width, height, 3].
void shoal_grid_encode(const grid_view_config* view, const grid_cell* cells,
                       uint8_t* restrict image);

// Writes the images of `count` envs, each as uint8 [size, size, 3]. The first axis runs from the
// agent's left to its right, and the second from far to near.
void shoal_grid_view(const grid_view_config* view, const grid_cell* cells,
                     const grid_episode* episodes, size_t count, uint8_t* images);

#endif  // SHOAL_GRID_VIEW_H_
