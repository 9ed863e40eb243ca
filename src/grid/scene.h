// A scene: pointers to one Minigrid env's state, with the functions that read and build its grid.
//
// A layout's `generate` and `act` work on a scene. The helpers match the reference's wall_rect,
// _rand_int, place_obj and place_agent, and make the same random draws in the same order. C does
// not order the operands of an expression, so never put two draws in one.
//
// A point off the grid reads as a wall, and a write to it is ignored. The reference retries some
// random placements for ever. Here all such loops of one reset share a budget, and when that is
// spent, `failure` is set. Each loop then ends at once and nothing more is drawn, as after an
// exception in the reference. So `generate` need not check for errors.

#ifndef SHOAL_GRID_SCENE_H_
#define SHOAL_GRID_SCENE_H_

#include "grid/state.h"
#include "shoal/env.h"

enum { GRID_OBSTACLE = BALL + BLUE };  // the cell of a moving obstacle

typedef struct grid_scene {
  int width, height;
  int num_obstacles;
  const shoal_option* options;

  grid_cell* cells;  // row-major: [height][width]
  grid_episode* episode;
  grid_packed_point* obstacles;  // NULL unless the layout has moving obstacles
  shoal_random* random;

  const shoal_data* data;  // with `row`, for a layout that has columns of its own
  size_t row;

  int tries_left;       // the budget of attempts for all the rejection loops of one reset
  const char* failure;  // why generation failed, or NULL
} grid_scene;

// A rectangle of cells, from its top left corner.
typedef struct grid_area {
  int x, y, width, height;
} grid_area;

static inline grid_area grid_whole(const grid_scene* scene) {
  return (grid_area){0, 0, scene->width, scene->height};
}

static inline bool grid_contains(const grid_scene* scene, grid_point at) {
  return (unsigned)at.x < (unsigned)scene->width && (unsigned)at.y < (unsigned)scene->height;
}

static inline grid_cell grid_get(const grid_scene* scene, grid_point at) {
  return grid_contains(scene, at) ? scene->cells[at.y * scene->width + at.x] : WALL;
}

static inline void grid_put(grid_scene* scene, grid_point at, int cell) {
  if (grid_contains(scene, at)) scene->cells[at.y * scene->width + at.x] = (grid_cell)cell;
}

// Returns the point that the agent faces.
static inline grid_point grid_front(const grid_scene* scene) {
  return grid_ahead(grid_unpack(scene->episode->agent), scene->episode->direction);
}

static inline void grid_put_agent(grid_scene* scene, grid_point at, int direction) {
  scene->episode->agent = grid_pack(at);
  scene->episode->direction = (uint8_t)direction;
}

static inline int grid_option(const grid_scene* scene, int index) {
  return (int)scene->options[index].number;
}

// Empties the grid and the agent's hand, and takes the agent off the grid.
void shoal_grid_clear(grid_scene* scene);

void shoal_grid_fill(grid_scene* scene, grid_area area, int cell);

// Puts walls on the outermost cells of an area.
void shoal_grid_wall_rect(grid_scene* scene, grid_area area);

// Puts walls around the whole grid, and the goal in the south-east corner inside them.
void shoal_grid_walls_and_goal(grid_scene* scene);

//----------------------------------------- random draws ------------------------------------------

// Returns an integer in [low, high), or `low` once the reset has failed.
int shoal_grid_rand_int(grid_scene* scene, int low, int high);

// Returns a point of the area. It draws x first.
grid_point shoal_grid_rand_point(grid_scene* scene, grid_area area);

// A set of colors has a bit for each color.
enum { GRID_ALL_COLORS = (1 << GRID_NUM_COLORS) - 1 };

// Returns a color from the set `among`, which must not be empty.
int shoal_grid_rand_color(grid_scene* scene, unsigned among);

// Returns an object of any color: a key or a ball if `num_kinds` is 2, and also a box if it is 3.
grid_cell shoal_grid_rand_object(grid_scene* scene, int num_kinds);

//------------------------------------------- placing ---------------------------------------------

// Spends one attempt of the reset's budget. Use it as the condition of a rejection loop: it returns
// false from the moment that the reset has failed.
bool shoal_grid_may_try(grid_scene* scene);

// Where to look for a free cell, and for how long.
typedef struct grid_search {
  grid_area area;
  int retries;  // after the first try; 0 for as many as the reset's budget allows
  bool (*rejects)(const grid_scene* scene, grid_point at);  // a further filter, or NULL
} grid_search;

// Draws points until one is empty, not the agent's and not rejected. Returns false if the tries ran
// out.
bool shoal_grid_find(grid_scene* scene, grid_search search, grid_point* found);

// Puts `cell` at a random free point, and returns the point. If none is found, the reset fails.
grid_point shoal_grid_place(grid_scene* scene, grid_search search, int cell);

// Puts the agent at a random free point, facing a random direction.
void shoal_grid_place_agent(grid_scene* scene, grid_search search);

#endif  // SHOAL_GRID_SCENE_H_
