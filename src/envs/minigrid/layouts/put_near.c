// PutNear: carry one thing to a cell beside another.

#include <stdlib.h>

#include "envs/minigrid/layouts/layouts.h"
#include "envs/minigrid/strewn_room.h"
#include "envs/minigrid/things.h"

static void phrase(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "put the %s %s near the %s %s",
                 GRID_THING_NAME(mission / GRID_NUM_THINGS),
                 GRID_THING_NAME(mission % GRID_NUM_THINGS));
}

static bool touches_object(const grid_scene* scene, grid_point at) {
  for (int i = 0; i < 9; i++) {
    if (grid_is_portable(grid_get(scene, (grid_point){at.x + i % 3 - 1, at.y + i / 3 - 1})))
      return true;
  }
  return false;
}

static void generate(grid_scene* scene) {
  grid_object objects[GRID_MOST_OBJECTS];
  int moved =
      shoal_grid_strew(scene, (grid_strewing){GRID_NUM_KINDS, true, touches_object}, objects);
  int target = moved;
  while (target == moved && shoal_grid_may_try(scene)) {
    target = shoal_grid_draw(scene, 0, grid_option(scene, GRID_NUM_OBJECTS));
  }
  scene->episode->wanted = objects[moved].cell;
  scene->episode->target = objects[target].at;
  scene->episode->mission = (uint16_t)(grid_thing_number(objects[moved].cell) * GRID_NUM_THINGS +
                                       grid_thing_number(objects[target].cell));
}

static grid_outcome act(grid_scene* scene, int action) {
  const grid_episode* episode = scene->episode;
  bool was_carrying = episode->carried != EMPTY;
  grid_outcome outcome = grid_act(scene, action);
  bool is_carrying = episode->carried != EMPTY;
  if (action == PICK_UP && is_carrying && episode->carried != episode->wanted) return LOST;
  if (action != DROP || !was_carrying) return outcome;

  grid_point front = grid_front(scene);
  bool is_near = abs(front.x - episode->target.x) <= 1 && abs(front.y - episode->target.y) <= 1;
  return is_near && !is_carrying ? WON : LOST;
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[GRID_STREWN_SIZE].number;
  int apart_in_a_line = (size - 1) / 2;
  if (shoal_grid_check_objects(options, apart_in_a_line * apart_in_a_line, error))
    return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size,
                    generate,
                    .num_missions = GRID_NUM_THINGS * GRID_NUM_THINGS,
                    .phrase = phrase,
                    .envpool_tells_mission = true,
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_put_near = {GRID_ENV(open_layout, WALLS_ARE_CLEAR,
                                                GRID_SIDE("size", 6, 5),
                                                GRID_NUMBER("numObjs", 2, 2, GRID_NUM_THINGS))};
