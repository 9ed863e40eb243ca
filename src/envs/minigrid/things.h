// Keys, balls and boxes, as missions number and name them.

#ifndef SHOAL_ENVS_MINIGRID_THINGS_H_
#define SHOAL_ENVS_MINIGRID_THINGS_H_

#include "envs/minigrid/core.h"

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

// The rule of the layouts that are won by picking up the wanted thing.
static inline grid_outcome grid_act_to_pick_up(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  return action == PICK_UP && scene->episode->carried == scene->episode->wanted ? WON : outcome;
}

#endif  // SHOAL_ENVS_MINIGRID_THINGS_H_
