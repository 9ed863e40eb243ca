// Replacing a Minigrid env's objects by encoded ones, while keeping what an encoding cannot show.
//
// The reference's cells hold Python objects, which have an identity: a box has its contents, a task
// has its target or its doors, and an obstacle moves. An edit reads the new encoding as the least
// change to those objects. A place is a cell or the agent's hand.
//
//   1. A place whose encoding stays keeps its object.
//   2. An object that leaves one place, while its encoding appears at another, has moved there.
//      Several with one encoding keep their order, which is row by row and then the hand.
//   3. Any other object is new. A new box is empty, and a new ball stands still. A new look-alike
//      of the task's target is the target only if that is otherwise gone.

#ifndef SHOAL_GRID_EDIT_H_
#define SHOAL_GRID_EDIT_H_

#include "grid/model.h"

// The new contents of an env, where NULL means no change. Every encoding must be that of a cell.
typedef struct grid_edit {
  const uint8_t* grid;      // [width][height][GRID_CHANNELS]
  const uint8_t* carrying;  // [GRID_CHANNELS]
} grid_edit;

// Refuses an edit that would remove a door which the task is to open.
shoal_status shoal_grid_check_edit(const grid_model* model, const grid_scene* scene, grid_edit edit,
                                   shoal_error* error);

void shoal_grid_apply_edit(const grid_model* model, grid_scene* scene, grid_edit edit);

#endif  // SHOAL_GRID_EDIT_H_
