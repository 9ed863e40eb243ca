// One room with things strewn about, for the layouts whose missions name one of them.

#ifndef SHOAL_ENVS_MINIGRID_STREWN_ROOM_H_
#define SHOAL_ENVS_MINIGRID_STREWN_ROOM_H_

#include "envs/minigrid/core.h"

// Such a layout's own options.
enum { GRID_STREWN_SIZE = GRID_OWN_OPTIONS, GRID_NUM_OBJECTS };

enum { GRID_MOST_OBJECTS = 256 };

typedef struct grid_object {
  grid_cell cell;
  grid_spot at;
} grid_object;

// How a layout strews its objects.
typedef struct grid_strewing {
  int num_kinds;
  bool are_distinct;
  bool (*rejects)(const grid_scene* scene, grid_point at);
} grid_strewing;

// Builds the room with its objects and the agent, and returns the index of one object.
int shoal_grid_strew(grid_scene* scene, grid_strewing rules,
                     grid_object objects[GRID_MOST_OBJECTS]);

// Refuses more than `most` objects.
shoal_status shoal_grid_check_objects(const shoal_option* options, int most, shoal_error* error);

static inline int grid_cells_beside_agent(int size) {
  return (size - 2) * (size - 2) - 1;
}

#endif  // SHOAL_ENVS_MINIGRID_STREWN_ROOM_H_
