// RGB pictures of a grid or of the agent's view: the reference's get_frame.
//
// A picture is a tile (tiles.h) for each cell. That of the whole grid highlights the cells that the
// agent sees. That of the view has the agent at the bottom, facing up, on top of what it carries,
// and leaves hidden cells empty.
//
// An RGB observation copies its tiles from an atlas, which is drawn when the env opens. A frame has
// larger tiles and most envs never render one, so it draws the few that it shows as it goes.

#ifndef SHOAL_GRID_PICTURE_H_
#define SHOAL_GRID_PICTURE_H_

#include "grid/tiles.h"
#include "grid/view.h"

typedef struct grid_picture_config {
  const grid_view_config* view;
  bool is_partial;  // it shows the agent's view, and not the whole grid
  bool has_highlight;
  int tile_size;  // in pixels
} grid_picture_config;

// Returns a picture's width as x, and its height as y, in cells.
static inline grid_point grid_picture_cells(const grid_picture_config* config) {
  const grid_view_config* view = config->view;
  return config->is_partial ? (grid_point){view->size, view->size}
                            : (grid_point){view->width, view->height};
}

// Returns the pixels of every tile, for the caller to free, or NULL for lack of memory.
uint8_t* shoal_grid_make_atlas(const grid_picture_config* config);

// Both write one env's picture, as uint8 [rows, columns, 3], with the same result.
void shoal_grid_copy_picture(const grid_picture_config* config, const uint8_t* atlas,
                             const grid_cell* cells, const grid_episode* episode, uint8_t* rgb);
void shoal_grid_draw_picture(const grid_picture_config* config, const grid_cell* cells,
                             const grid_episode* episode, uint8_t* rgb);

#endif  // SHOAL_GRID_PICTURE_H_
