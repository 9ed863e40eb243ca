#include "envs/minigrid/strewn_room.h"

#include "envs/minigrid/things.h"

int shoal_grid_strew(grid_scene* scene, grid_strewing rules,
                     grid_object objects[GRID_MOST_OBJECTS]) {
  shoal_grid_enclose(scene, grid_whole(scene));
  objects[0] = (grid_object){KEY};  // for a reset that fails at once
  int count = 0;
  for (unsigned used = 0;
       count < grid_option(scene, GRID_NUM_OBJECTS) && shoal_grid_may_try(scene);) {
    grid_cell thing = shoal_grid_draw_thing(scene, rules.num_kinds);
    if (rules.are_distinct && used >> grid_thing_number(thing) & 1) continue;
    used |= 1U << grid_thing_number(thing);
    grid_search search = {grid_whole(scene), .rejects = rules.rejects};
    objects[count++] = (grid_object){thing, grid_spot_of(shoal_grid_place(scene, search, thing))};
  }
  shoal_grid_place_agent(scene, (grid_search){grid_whole(scene)});
  return shoal_grid_draw(scene, 0, count);
}

shoal_status shoal_grid_check_objects(const shoal_option* options, int most, shoal_error* error) {
  if (options[GRID_NUM_OBJECTS].number <= most) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "option numObjs must be at most %d in a grid of size %g, not %g", most,
                    options[GRID_STREWN_SIZE].number, options[GRID_NUM_OBJECTS].number);
}
