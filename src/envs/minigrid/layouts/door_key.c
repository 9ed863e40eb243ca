// DoorKey: pick up a key, unlock the door in a dividing wall, and reach the goal. Reference:
// minigrid's DoorKeyEnv.

#include "envs/minigrid/layouts.h"

enum { SIZE = GRID_OWN_OPTIONS };

static void generate(grid_scene* scene) {
  shoal_grid_walls_and_goal(scene);
  int wall = shoal_grid_rand_int(scene, 2, scene->width - 2);
  shoal_grid_fill(scene, (grid_area){wall, 0, 1, scene->height}, WALL);

  grid_search near_side = {{0, 0, wall, scene->height}};
  shoal_grid_place_agent(scene, near_side);
  grid_put(scene, (grid_point){wall, shoal_grid_rand_int(scene, 1, scene->height - 2)},
           LOCKED_DOOR + YELLOW);
  shoal_grid_place(scene, near_side, KEY + YELLOW);
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[SIZE].number;
  grid_plan plan = {size, size, 10 * size * size, generate,
                    "use the key to open the door and then get to the goal"};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_door_key = {
    GRID_ENV(open_layout, WALLS_OPAQUE, GRID_SIDE("size", 8, 5))};
