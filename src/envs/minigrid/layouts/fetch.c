// Fetch: pick up the key or ball that the mission names. Picking up another loses. Reference:
// minigrid's FetchEnv.

#include "envs/minigrid/layouts.h"
#include "envs/minigrid/object_room.h"
#include "grid/objects.h"

enum { FETCHED_KINDS = 2, FETCHED_OBJECTS = FETCHED_KINDS * GRID_NUM_COLORS, NUM_VERBS = 5 };

static void write_mission(int mission, char text[GRID_MISSION_BYTES]) {
  static const char* const verbs[NUM_VERBS] = {"get", "go get", "fetch", "go fetch",
                                               "you must fetch"};
  (void)snprintf(text, GRID_MISSION_BYTES, "%s a %s %s", verbs[mission / FETCHED_OBJECTS],
                 grid_color_names[mission % FETCHED_OBJECTS / FETCHED_KINDS],
                 grid_kind_names[mission % FETCHED_KINDS]);
}

static void generate(grid_scene* scene) {
  grid_object objects[GRID_MAX_OBJECTS];
  grid_cell wanted =
      objects[shoal_grid_build_object_room(scene, (grid_object_rules){FETCHED_KINDS}, objects)]
          .cell;
  int verb = shoal_grid_rand_int(scene, 0, NUM_VERBS);
  scene->episode->wanted = wanted;
  scene->episode->mission = (uint16_t)(verb * FETCHED_OBJECTS + grid_color(wanted) * FETCHED_KINDS +
                                       grid_kind_number(wanted));
}

static grid_outcome act(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  if (scene->episode->carried == EMPTY) return outcome;
  return scene->episode->carried == scene->episode->wanted ? WON : LOST;
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[GRID_OBJECT_ROOM_SIZE].number;
  if (shoal_grid_check_objects(options, grid_free_cells(size), error)) return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate,
                    .num_missions = NUM_VERBS * FETCHED_OBJECTS,
                    .write_mission = write_mission,
                    .has_envpool_mission_id = true,
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_fetch = {GRID_ENV(open_layout, WALLS_TRANSPARENT,
                                             GRID_SIDE("size", 8, 4),
                                             GRID_NUMBER("numObjs", 3, 1, GRID_MAX_OBJECTS))};
