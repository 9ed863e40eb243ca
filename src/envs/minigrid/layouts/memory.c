// Memory: see an object in the first room, and go to the matching one of two at the far end of a
// hallway. Reference: minigrid's MemoryEnv.

#include "envs/minigrid/layouts.h"

enum { SIZE = GRID_OWN_OPTIONS, RANDOM_LENGTH };

static void generate(grid_scene* scene) {
  static const grid_cell objects[] = {KEY + GREEN, BALL + GREEN};
  int size = scene->width;
  int middle = size / 2;
  int end = grid_option(scene, RANDOM_LENGTH) ? shoal_grid_rand_int(scene, 4, size - 2) : size - 3;

  // wall the first room, the hallway and the far end, and then open the way through them
  shoal_grid_wall_rect(scene, grid_whole(scene));
  shoal_grid_wall_rect(scene, (grid_area){0, middle - 2, 5, 5});
  shoal_grid_fill(scene, (grid_area){4, middle - 1, end - 4, 3}, WALL);
  shoal_grid_wall_rect(scene, (grid_area){end, 0, 3, size});
  shoal_grid_fill(scene, (grid_area){1, middle, end, 1}, EMPTY);
  grid_put_agent(scene, (grid_point){shoal_grid_rand_int(scene, 1, end + 1), middle}, EAST);

  // place the cue and the two choices; `target` is beside the match, and `other` beside the wrong
  // one
  int shown = shoal_grid_rand_int(scene, 0, 2);
  int southern = shoal_grid_rand_int(scene, 0, 2);
  grid_put(scene, (grid_point){1, middle - 1}, objects[shown]);
  grid_put(scene, (grid_point){end + 1, middle - 2}, objects[!southern]);
  grid_put(scene, (grid_point){end + 1, middle + 2}, objects[southern]);
  int side = shown == southern ? 1 : -1;
  scene->episode->target = grid_pack((grid_point){end + 1, middle + side});
  scene->episode->other = grid_pack((grid_point){end + 1, middle - side});
}

// Ends the episode beside either choice. As in the reference, PICK_UP acts as TOGGLE.
static grid_outcome act(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action == PICK_UP ? TOGGLE : action);
  grid_point agent = grid_unpack(scene->episode->agent);
  if (grid_is_at(scene->episode->target, agent)) return WON;
  return grid_is_at(scene->episode->other, agent) ? LOST : outcome;
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  if (shoal_grid_check_odd(&options[SIZE], error)) return SHOAL_BAD_VALUE;
  int size = (int)options[SIZE].number;
  if (size < 7 && options[RANDOM_LENGTH].number != 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option size must be at least 7 with random_length, not %d", size);
  }
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate,
                    "go to the matching object at the end of the hallway",
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_memory = {GRID_ENV(
    open_layout, WALLS_OPAQUE, GRID_ODD_SIDE("size", 7, 5), GRID_FLAG("random_length", 0))};
