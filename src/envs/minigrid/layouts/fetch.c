// Fetch: pick up the thing that the mission names, and no other.

#include "envs/minigrid/layouts/layouts.h"
#include "envs/minigrid/strewn_room.h"
#include "envs/minigrid/things.h"

enum { FETCHED_KINDS = 2, FETCHED_THINGS = FETCHED_KINDS * GRID_NUM_COLORS, NUM_VERBS = 5 };

static void phrase(int mission, char text[GRID_MISSION_BYTES]) {
  static const char* const verbs[NUM_VERBS] = {"get", "go get", "fetch", "go fetch",
                                               "you must fetch"};
  (void)snprintf(text, GRID_MISSION_BYTES, "%s a %s %s", verbs[mission / FETCHED_THINGS],
                 grid_color_names[mission % FETCHED_THINGS / FETCHED_KINDS],
                 grid_kind_names[mission % FETCHED_KINDS]);
}

static void generate(grid_scene* scene) {
  grid_object objects[GRID_MOST_OBJECTS];
  grid_cell wanted = objects[shoal_grid_strew(scene, (grid_strewing){FETCHED_KINDS}, objects)].cell;
  int verb = shoal_grid_draw(scene, 0, NUM_VERBS);
  scene->episode->wanted = wanted;
  scene->episode->mission = (uint16_t)(verb * FETCHED_THINGS + grid_color(wanted) * FETCHED_KINDS +
                                       grid_kind_number(wanted));
}

static grid_outcome act(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  if (scene->episode->carried == EMPTY) return outcome;
  return scene->episode->carried == scene->episode->wanted ? WON : LOST;
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[GRID_STREWN_SIZE].number;
  if (shoal_grid_check_objects(options, grid_cells_beside_agent(size), error))
    return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate,
                    .num_missions = NUM_VERBS * FETCHED_THINGS,
                    .phrase = phrase,
                    .envpool_tells_mission = true,
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_fetch = {GRID_ENV(open_layout, WALLS_ARE_CLEAR, GRID_SIDE("size", 8, 4),
                                             GRID_NUMBER("numObjs", 3, 1, GRID_MOST_OBJECTS))};
