// Keys, balls and boxes, as missions number and name them.

#ifndef SHOAL_ENVS_MINIGRID_THINGS_H_
#define SHOAL_ENVS_MINIGRID_THINGS_H_

#include <stddef.h>

#include "envs/minigrid/state.h"

enum { GRID_NUM_KINDS = 3, GRID_NUM_THINGS = GRID_NUM_KINDS * GRID_NUM_COLORS };

static const char* const grid_color_names[] = {"red", "green", "blue", "purple", "yellow", "grey"};
static const char* const grid_kind_names[] = {"key", "ball", "box", NULL};

// Returns the index of a thing's kind among the names.
static inline int grid_kind_number(grid_cell thing) {
  return (grid_kind(thing) - KEY) / (BALL - KEY);
}

static inline int grid_thing_number(grid_cell thing) {
  return grid_color(thing) * GRID_NUM_KINDS + grid_kind_number(thing);
}

// Fills in a printf format's "%s %s".
#define GRID_THING_NAME(number) \
  grid_color_names[(number) / GRID_NUM_KINDS], grid_kind_names[(number) % GRID_NUM_KINDS]

#endif  // SHOAL_ENVS_MINIGRID_THINGS_H_
