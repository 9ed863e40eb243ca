// The ids and names of the objects that missions mention: keys, balls and boxes, in six colors.

#ifndef SHOAL_GRID_OBJECTS_H_
#define SHOAL_GRID_OBJECTS_H_

#include <stddef.h>

#include "grid/state.h"

enum { GRID_NUM_KINDS = 3, GRID_NUM_OBJECT_IDS = GRID_NUM_KINDS * GRID_NUM_COLORS };

static const char* const grid_color_names[] = {"red",    "green", "blue", "purple",
                                               "yellow", "grey",  NULL};
static const char* const grid_kind_names[] = {"key", "ball", "box", NULL};

// Returns an object's index in grid_kind_names.
static inline int grid_kind_number(grid_cell object) {
  return (grid_kind(object) - KEY) / (BALL - KEY);
}

// Returns a number below GRID_NUM_OBJECT_IDS that stands for an object's color and kind.
static inline int grid_object_id(grid_cell object) {
  return grid_color(object) * GRID_NUM_KINDS + grid_kind_number(object);
}

// Returns whether a cell, which may be of any kind, holds the object with this id.
static inline bool grid_is_object(grid_cell cell, int object_id) {
  return grid_can_pick_up(cell) && grid_object_id(cell) == object_id;
}

// Expands to two printf arguments, for "%s %s": the color and the kind of an object id.
#define GRID_OBJECT_NAME(number) \
  grid_color_names[(number) / GRID_NUM_KINDS], grid_kind_names[(number) % GRID_NUM_KINDS]

#endif  // SHOAL_GRID_OBJECTS_H_
