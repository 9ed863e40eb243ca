// What the agent's actions do in every layout.

#ifndef SHOAL_ENVS_MINIGRID_ACTIONS_H_
#define SHOAL_ENVS_MINIGRID_ACTIONS_H_

#include "envs/minigrid/scene.h"

enum { TURN_LEFT, TURN_RIGHT, FORWARD, PICK_UP, DROP, TOGGLE, DONE, GRID_NUM_ACTIONS };

// The episode goes on, or ends with no reward, with one that falls with time, or with -1.
typedef enum grid_outcome { GOES_ON, LOST, WON, CRASHED } grid_outcome;

static inline grid_cell grid_toggled(grid_cell cell, grid_cell carried) {
  int color = grid_color(cell);
  bool has_key = carried == KEY + color || carried == WANTED_KEY + color;
  switch (grid_kind(cell)) {
    case OPEN_DOOR: return (grid_cell)(CLOSED_DOOR + color);
    case CLOSED_DOOR: return (grid_cell)(OPEN_DOOR + color);
    case LOCKED_DOOR: return has_key ? (grid_cell)(OPEN_DOOR + color) : cell;
    case BOX: return EMPTY;
    case BOXED_KEY: return (grid_cell)(KEY + color);
    default: return cell;
  }
}

static inline void grid_handle(grid_scene* scene, grid_point front, grid_cell cell, int action) {
  grid_cell carried = scene->episode->carried;
  if (action == TOGGLE) {
    grid_put(scene, front, grid_toggled(cell, carried));
  } else if ((action == PICK_UP && carried == EMPTY && grid_is_portable(cell)) ||
             (action == DROP && cell == EMPTY)) {
    grid_put(scene, front, carried);
    scene->episode->carried = cell;
  }
}

// Actions are as good as random to a branch predictor, so turning and walking are arithmetic.
static inline grid_outcome grid_act(grid_scene* scene, int action) {
  grid_episode* episode = scene->episode;
  grid_point front = grid_front(scene);
  grid_cell cell = grid_get(scene, front);
  int walks = (action == FORWARD) & grid_is_walkable(cell);
  grid_point at = grid_point_of(episode->agent);
  grid_put_agent(scene,
                 (grid_point){at.x + walks * (front.x - at.x), at.y + walks * (front.y - at.y)},
                 (episode->direction + (action == TURN_RIGHT) - (action == TURN_LEFT)) & 3);

  // nothing else comes of facing a wall, or an empty cell with empty hands
  int is_idle =
      (cell == WALL) | ((cell == EMPTY) & ((action != DROP) | (episode->carried == EMPTY)));
  if (is_idle) return GOES_ON;
  grid_handle(scene, front, cell, action);
  return walks && cell == GOAL ? WON : walks && cell == LAVA ? LOST : GOES_ON;
}

// The rule of the layouts that are won by picking up the wanted thing.
static inline grid_outcome grid_act_to_pick_up(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  return action == PICK_UP && scene->episode->carried == scene->episode->wanted ? WON : outcome;
}

#endif  // SHOAL_ENVS_MINIGRID_ACTIONS_H_
