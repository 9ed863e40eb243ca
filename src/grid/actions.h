// The effects of the agent's actions, which all layouts share: the reference's MiniGridEnv.step.

#ifndef SHOAL_GRID_ACTIONS_H_
#define SHOAL_GRID_ACTIONS_H_

#include "grid/scene.h"

enum { TURN_LEFT, TURN_RIGHT, FORWARD, PICK_UP, DROP, TOGGLE, DONE, GRID_NUM_ACTIONS };

// The result of a step. All but ONGOING terminate the episode. The reward is 0 for LOST, 1 - 0.9 *
// steps / max_steps for WON, and -1 for CRASHED.
typedef enum grid_outcome { ONGOING, LOST, WON, CRASHED } grid_outcome;

// Returns what a cell becomes when toggled: a door opens or closes, and a box leaves its contents.
static inline grid_cell grid_toggled(grid_cell cell, grid_cell carried) {
  int color = grid_color(cell);
  bool has_key = carried == KEY + color || carried == WANTED_KEY + color;
  switch (grid_kind(cell)) {
    case OPEN_DOOR: return (grid_cell)(CLOSED_DOOR + color);
    case CLOSED_DOOR: return (grid_cell)(OPEN_DOOR + color);
    case LOCKED_DOOR: return has_key ? (grid_cell)(OPEN_DOOR + color) : cell;
    case BOX:
    case UNWANTED_BOX: return EMPTY;
    case BOXED_KEY: return (grid_cell)(KEY + color);
    default: return cell;
  }
}

// Applies TOGGLE, PICK_UP or DROP to `cell`, which is in front of the agent.
static inline void grid_interact(grid_scene* scene, grid_point front, grid_cell cell, int action) {
  grid_cell carried = scene->episode->carried;
  if (action == TOGGLE) {
    grid_put(scene, front, grid_toggled(cell, carried));
  } else if ((action == PICK_UP && carried == EMPTY && grid_can_pick_up(cell)) ||
             (action == DROP && cell == EMPTY)) {
    grid_put(scene, front, carried);
    scene->episode->carried = cell;
  }
}

// Applies one action. Reaching the goal wins, and stepping into lava loses. A branch predictor
// cannot guess actions, so turning and walking are branchless.
static inline grid_outcome grid_act(grid_scene* scene, int action) {
  grid_episode* episode = scene->episode;
  grid_point front = grid_front(scene);
  grid_cell cell = grid_get(scene, front);
  int walks = (action == FORWARD) & grid_is_walkable(cell);
  grid_point at = grid_unpack(episode->agent);
  grid_put_agent(scene,
                 (grid_point){at.x + walks * (front.x - at.x), at.y + walks * (front.y - at.y)},
                 (episode->direction + (action == TURN_RIGHT) - (action == TURN_LEFT)) & 3);

  // the common case: the agent faces a wall, or faces an empty cell and drops nothing
  int is_idle =
      (cell == WALL) | ((cell == EMPTY) & ((action != DROP) | (episode->carried == EMPTY)));
  if (is_idle) return ONGOING;
  grid_interact(scene, front, cell, action);
  return walks && grid_kind(cell) == GOAL ? WON : walks && cell == LAVA ? LOST : ONGOING;
}

// Like grid_act, for the layouts that are won by picking up the episode's `wanted` object.
static inline grid_outcome grid_act_to_pick_up(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  return action == PICK_UP && scene->episode->carried == scene->episode->wanted ? WON : outcome;
}

#endif  // SHOAL_GRID_ACTIONS_H_
