// RedBlueDoors: open the red door, and then the blue one in the opposite wall. Reference:
// minigrid's RedBlueDoorEnv.

#include "envs/minigrid/layouts.h"

enum { SIZE = GRID_OWN_OPTIONS };
enum { MAX_SIZE = GRID_MAX_SIDE / 2 };

static grid_packed_point add_door(grid_scene* scene, int x, int color) {
  grid_point at = {x, shoal_grid_rand_int(scene, 1, scene->height - 1)};
  grid_put(scene, at, CLOSED_DOOR + color);
  return grid_pack(at);
}

static void generate(grid_scene* scene) {
  int size = scene->height;
  grid_area room = {size / 2, 0, size, size};
  shoal_grid_wall_rect(scene, grid_whole(scene));
  shoal_grid_wall_rect(scene, room);
  shoal_grid_place_agent(scene, (grid_search){room});
  scene->episode->other = add_door(scene, room.x, RED);
  scene->episode->target = add_door(scene, room.x + size - 1, BLUE);
}

static bool is_open(const grid_scene* scene, grid_packed_point door) {
  return grid_kind(grid_get(scene, grid_unpack(door))) == OPEN_DOOR;
}

// Ends the episode when the blue door, `target`, is open. It is won if the red, `other`, was open
// before. A grid that was set may have the blue one open already: shutting it loses if the red is
// open.
static grid_outcome act(grid_scene* scene, int action) {
  bool was_red_open = is_open(scene, scene->episode->other);
  bool was_blue_open = is_open(scene, scene->episode->target);
  grid_outcome outcome = grid_act(scene, action);
  if (is_open(scene, scene->episode->target)) return was_red_open ? WON : LOST;
  return was_blue_open && was_red_open ? LOST : outcome;
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[SIZE].number;
  grid_plan plan = {2 * size,
                    size,
                    20 * size * size,
                    generate,
                    "open the red door then the blue door",
                    .act = act,
                    .num_task_doors = 2};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_red_blue_doors = {
    GRID_ENV(open_layout, WALLS_OPAQUE, GRID_EXTENT("size", 8, 3, MAX_SIZE))};
