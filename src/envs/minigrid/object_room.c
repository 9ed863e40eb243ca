// Building a room with randomly placed objects.

#include "envs/minigrid/object_room.h"

#include "grid/objects.h"

int shoal_grid_build_object_room(grid_scene* scene, grid_object_rules rules,
                                 grid_object objects[GRID_MAX_OBJECTS]) {
  shoal_grid_wall_rect(scene, grid_whole(scene));
  objects[0] =
      (grid_object){KEY};  // so that the returned index is valid even if the reset fails at once
  int count = 0;
  for (unsigned used = 0;
       count < grid_option(scene, GRID_NUM_OBJECTS) && shoal_grid_may_try(scene);) {
    grid_cell object = shoal_grid_rand_object(scene, rules.num_kinds);
    if (rules.are_distinct && used >> grid_object_id(object) & 1) continue;
    used |= 1U << grid_object_id(object);
    grid_search search = {grid_whole(scene), .rejects = rules.rejects};
    objects[count++] = (grid_object){object, grid_pack(shoal_grid_place(scene, search, object))};
  }
  shoal_grid_place_agent(scene, (grid_search){grid_whole(scene)});
  return shoal_grid_rand_int(scene, 0, count);
}

shoal_status shoal_grid_check_objects(const shoal_option* options, int most, shoal_error* error) {
  if (options[GRID_NUM_OBJECTS].number <= most) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "option numObjs must be at most %d in a grid of size %g, not %g", most,
                    options[GRID_OBJECT_ROOM_SIZE].number, options[GRID_NUM_OBJECTS].number);
}
