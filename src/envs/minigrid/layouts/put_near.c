// PutNear: pick up one object, and drop it beside another. Reference: minigrid's PutNearEnv.

#include <stdlib.h>

#include "envs/minigrid/layouts.h"
#include "envs/minigrid/object_room.h"
#include "grid/objects.h"

static void write_mission(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "put the %s %s near the %s %s",
                 GRID_OBJECT_NAME(mission / GRID_NUM_OBJECT_IDS),
                 GRID_OBJECT_NAME(mission % GRID_NUM_OBJECT_IDS));
}

// Returns whether there is an object in the 3 by 3 cells around a point.
static bool touches_object(const grid_scene* scene, grid_point at) {
  for (int i = 0; i < 9; i++) {
    if (grid_can_pick_up(grid_get(scene, (grid_point){at.x + i % 3 - 1, at.y + i / 3 - 1})))
      return true;
  }
  return false;
}

static void generate(grid_scene* scene) {
  grid_object objects[GRID_MAX_OBJECTS];
  int moved = shoal_grid_build_object_room(
      scene, (grid_object_rules){GRID_NUM_KINDS, true, touches_object}, objects);
  int target = moved;
  while (target == moved && shoal_grid_may_try(scene)) {
    target = shoal_grid_rand_int(scene, 0, grid_option(scene, GRID_NUM_OBJECTS));
  }
  scene->episode->wanted = objects[moved].cell;
  scene->episode->target = objects[target].at;
  scene->episode->mission = (uint16_t)(grid_object_id(objects[moved].cell) * GRID_NUM_OBJECT_IDS +
                                       grid_object_id(objects[target].cell));
}

// Ends the episode when the agent picks up the wrong object, or tries to drop what it carries.
static grid_outcome act_v0(grid_scene* scene, int action) {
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

// The rules of v1, where the target must still be there. A box is gone once it is toggled.
static grid_outcome act_v1(grid_scene* scene, int action) {
  grid_outcome outcome = act_v0(scene, action);
  if (outcome != WON) return outcome;
  grid_cell cell = grid_get(scene, grid_unpack(scene->episode->target));
  return grid_is_object(cell, scene->episode->mission % GRID_NUM_OBJECT_IDS) ? WON : LOST;
}

static shoal_status open_with(grid_outcome (*act)(grid_scene*, int), const shoal_option* options,
                              shoal_layout* layout, void** model, shoal_error* error) {
  int size = (int)options[GRID_OBJECT_ROOM_SIZE].number;
  int apart_in_a_line = (size - 1) / 2;  // objects that fit in a row without touching
  if (shoal_grid_check_objects(options, apart_in_a_line * apart_in_a_line, error))
    return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size,
                    generate,
                    .num_missions = GRID_NUM_OBJECT_IDS * GRID_NUM_OBJECT_IDS,
                    .write_mission = write_mission,
                    .has_envpool_mission_id = true,
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_v0(const shoal_option* options, shoal_layout* layout, void** model,
                            shoal_error* error) {
  return open_with(act_v0, options, layout, model, error);
}

static shoal_status open_v1(const shoal_option* options, shoal_layout* layout, void** model,
                            shoal_error* error) {
  return open_with(act_v1, options, layout, model, error);
}

#define OPTIONS GRID_SIDE("size", 6, 5), GRID_NUMBER("numObjs", 2, 2, GRID_NUM_OBJECT_IDS)

const shoal_env shoal_grid_put_near = {GRID_ENV(open_v0, WALLS_TRANSPARENT, OPTIONS)};
const shoal_env shoal_grid_put_near_v1 = {GRID_ENV(open_v1, WALLS_TRANSPARENT, OPTIONS)};
