// One env, as a layout works on it, and the means to build its grid.
//
// Whatever lies off the grid reads as wall, and cannot be written. The draws are the reference's,
// in its order, so never put two of them in one expression.

#ifndef SHOAL_ENVS_MINIGRID_SCENE_H_
#define SHOAL_ENVS_MINIGRID_SCENE_H_

#include "envs/minigrid/state.h"
#include "shoal/random.h"

typedef struct grid_scene {
  int width, height;
  int num_obstacles;
  const shoal_option* options;

  grid_cell* cells;
  grid_episode* episode;
  grid_spot* obstacles;
  shoal_random* random;

  int tries_left;       // for all the loops of one reset
  const char* failure;  // why it gave up, or NULL
} grid_scene;

typedef struct grid_area {
  int x, y, width, height;
} grid_area;

static inline grid_area grid_whole(const grid_scene* scene) {
  return (grid_area){0, 0, scene->width, scene->height};
}

static inline bool grid_holds(const grid_scene* scene, grid_point at) {
  return (unsigned)at.x < (unsigned)scene->width && (unsigned)at.y < (unsigned)scene->height;
}

static inline grid_cell grid_get(const grid_scene* scene, grid_point at) {
  return grid_holds(scene, at) ? scene->cells[at.y * scene->width + at.x] : WALL;
}

static inline void grid_put(grid_scene* scene, grid_point at, int cell) {
  if (grid_holds(scene, at)) scene->cells[at.y * scene->width + at.x] = (grid_cell)cell;
}

static inline grid_point grid_front(const grid_scene* scene) {
  return grid_ahead(grid_point_of(scene->episode->agent), scene->episode->direction);
}

static inline void grid_put_agent(grid_scene* scene, grid_point at, int direction) {
  scene->episode->agent = grid_spot_of(at);
  scene->episode->direction = (uint8_t)direction;
}

static inline int grid_option(const grid_scene* scene, int index) {
  return (int)scene->options[index].number;
}

void shoal_grid_fill(grid_scene* scene, grid_area area, int cell);

// Puts walls along the area's edge.
void shoal_grid_enclose(grid_scene* scene, grid_area area);

// Walls the grid in, and puts the goal in the south-east corner.
void shoal_grid_enclose_with_goal(grid_scene* scene);

//------------------------------------------- drawing ---------------------------------------------

// Returns a number from `low` to before `high`.
int shoal_grid_draw(grid_scene* scene, int low, int high);

grid_point shoal_grid_draw_point(grid_scene* scene, grid_area area);

// A set of colors has a bit for each.
enum { GRID_ALL_COLORS = (1 << GRID_NUM_COLORS) - 1 };
int shoal_grid_draw_color(grid_scene* scene, unsigned among);

// Returns a key or a ball, or with three kinds also a box, in any color.
grid_cell shoal_grid_draw_thing(grid_scene* scene, int num_kinds);

//------------------------------------------- placing ---------------------------------------------

// The condition of every loop that the reference repeats until it is lucky. It turns false, for
// good, when the reset has failed.
bool shoal_grid_may_try(grid_scene* scene);

typedef struct grid_search {
  grid_area area;
  int retries;  // after the first try; 0 for as many as the reset has left
  bool (*rejects)(const grid_scene* scene, grid_point at);  // or NULL
} grid_search;

// Draws points until one is empty and not the agent's. Returns false if none was.
bool shoal_grid_find(grid_scene* scene, grid_search search, grid_point* found);

// Finds a point and puts the cell there, or fails the reset.
grid_point shoal_grid_place(grid_scene* scene, grid_search search, int cell);

// Likewise for the agent, which then faces any way.
void shoal_grid_place_agent(grid_scene* scene, grid_search search);

#endif  // SHOAL_ENVS_MINIGRID_SCENE_H_
