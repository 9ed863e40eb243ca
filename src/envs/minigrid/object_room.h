// One room with randomly placed objects, for Fetch, GoToObject and PutNear.

#ifndef SHOAL_ENVS_MINIGRID_OBJECT_ROOM_H_
#define SHOAL_ENVS_MINIGRID_OBJECT_ROOM_H_

#include "grid/core.h"

// The indices of those layouts' options size and numObjs.
enum { GRID_OBJECT_ROOM_SIZE = GRID_OWN_OPTIONS, GRID_NUM_OBJECTS };

enum { GRID_MAX_OBJECTS = 256 };

typedef struct grid_object {
  grid_cell cell;
  grid_packed_point at;
} grid_object;

// How a layout chooses and places its objects.
typedef struct grid_object_rules {
  int num_kinds;      // 2 for keys and balls, or 3 for boxes too
  bool are_distinct;  // no two have the same kind and color
  bool (*rejects)(const grid_scene* scene, grid_point at);  // a filter on positions, or NULL
} grid_object_rules;

// Builds the room, fills `objects`, and places the agent. Returns the index of a random object.
int shoal_grid_build_object_room(grid_scene* scene, grid_object_rules rules,
                                 grid_object objects[GRID_MAX_OBJECTS]);

// Fails if the option numObjs is above `most`.
shoal_status shoal_grid_check_objects(const shoal_option* options, int most, shoal_error* error);

// Returns the number of cells inside a square room's walls, less one for the agent.
static inline int grid_free_cells(int size) {
  return (size - 2) * (size - 2) - 1;
}

#endif  // SHOAL_ENVS_MINIGRID_OBJECT_ROOM_H_
