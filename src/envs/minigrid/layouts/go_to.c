// GoToObject and GoToDoor: stand beside the object or door that the mission names, and take the
// action DONE. References: minigrid's GoToObjectEnv and GoToDoorEnv.

#include <stdlib.h>

#include "envs/minigrid/layouts.h"
#include "envs/minigrid/object_room.h"
#include "grid/objects.h"

// Ends the episode on DONE or TOGGLE. Only DONE beside the target wins. The target is the object's
// initial position, even if the object has been moved.
static grid_outcome act_to_arrive(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  const grid_episode* episode = scene->episode;
  int distance =
      abs(episode->agent.x - episode->target.x) + abs(episode->agent.y - episode->target.y);
  if (action == DONE) return distance == 1 ? WON : LOST;
  return action == TOGGLE ? LOST : outcome;
}

//------------------------------------------ GoToObject -------------------------------------------

// The rules of v1, where the target is the object itself, wherever it now lies.
static grid_outcome act_to_reach_object(grid_scene* scene, int action) {
  if (action != DONE) return act_to_arrive(scene, action);
  for (int side = 0; side < GRID_NUM_DIRECTIONS; side++) {
    grid_cell cell = grid_get(scene, grid_ahead(grid_unpack(scene->episode->agent), side));
    if (grid_is_object(cell, scene->episode->mission)) return WON;
  }
  return LOST;
}

static void write_object_mission(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "go to the %s %s", GRID_OBJECT_NAME(mission));
}

static void generate_objects(grid_scene* scene) {
  grid_object objects[GRID_MAX_OBJECTS];
  grid_object target = objects[shoal_grid_build_object_room(
      scene, (grid_object_rules){GRID_NUM_KINDS, true}, objects)];
  scene->episode->target = target.at;
  scene->episode->mission = (uint16_t)grid_object_id(target.cell);
}

static shoal_status open_objects_with(grid_outcome (*act)(grid_scene*, int),
                                      const shoal_option* options, shoal_layout* layout,
                                      void** model, shoal_error* error) {
  int size = (int)options[GRID_OBJECT_ROOM_SIZE].number;
  if (shoal_grid_check_objects(options, grid_free_cells(size), error)) return SHOAL_BAD_VALUE;
  grid_plan plan = {size,
                    size,
                    5 * size * size,
                    generate_objects,
                    .num_missions = GRID_NUM_OBJECT_IDS,
                    .write_mission = write_object_mission,
                    .has_envpool_mission_id = true,
                    .act = act};
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_objects(const shoal_option* options, shoal_layout* layout, void** model,
                                 shoal_error* error) {
  return open_objects_with(act_to_arrive, options, layout, model, error);
}

static shoal_status open_objects_v1(const shoal_option* options, shoal_layout* layout, void** model,
                                    shoal_error* error) {
  return open_objects_with(act_to_reach_object, options, layout, model, error);
}

#define OBJECT_OPTIONS GRID_SIDE("size", 6, 4), GRID_NUMBER("numObjs", 2, 1, GRID_NUM_OBJECT_IDS)

const shoal_env shoal_grid_go_to_object = {
    GRID_ENV(open_objects, WALLS_TRANSPARENT, OBJECT_OPTIONS)};
const shoal_env shoal_grid_go_to_object_v1 = {
    GRID_ENV(open_objects_v1, WALLS_TRANSPARENT, OBJECT_OPTIONS)};

//------------------------------------------- GoToDoor --------------------------------------------

enum { SIZE = GRID_OWN_OPTIONS };

static void write_door_mission(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "go to the %s door", grid_color_names[mission]);
}

static void generate_doors(grid_scene* scene) {
  enum { NUM_DOORS = 4 };
  int width = shoal_grid_rand_int(scene, 5, scene->width + 1);
  int height = shoal_grid_rand_int(scene, 5, scene->height + 1);
  grid_area room = {0, 0, width, height};
  shoal_grid_wall_rect(scene, room);

  grid_area walls[NUM_DOORS] = {{2, 0, width - 4, 1},
                                {2, height - 1, width - 4, 1},
                                {0, 2, 1, height - 4},
                                {width - 1, 2, 1, height - 4}};
  grid_point doors[NUM_DOORS];
  for (int i = 0; i < NUM_DOORS; i++) doors[i] = shoal_grid_rand_point(scene, walls[i]);
  for (unsigned count = 0, used = 0; count < NUM_DOORS && shoal_grid_may_try(scene);) {
    int color = shoal_grid_rand_color(scene, GRID_ALL_COLORS);
    if (used >> color & 1) continue;
    used |= 1U << color;
    grid_put(scene, doors[count++], CLOSED_DOOR + color);
  }

  shoal_grid_place_agent(scene, (grid_search){room});
  grid_point target = doors[shoal_grid_rand_int(scene, 0, NUM_DOORS)];
  scene->episode->target = grid_pack(target);
  scene->episode->mission = (uint16_t)grid_color(grid_get(scene, target));
}

static shoal_status open_doors(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  int size = (int)options[SIZE].number;
  grid_plan plan = {size,
                    size,
                    4 * size * size,
                    generate_doors,
                    .num_missions = GRID_NUM_COLORS,
                    .write_mission = write_door_mission,
                    .has_envpool_mission_id = true,
                    .act = act_to_arrive};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_go_to_door = {
    GRID_ENV(open_doors, WALLS_TRANSPARENT, GRID_SIDE("size", 5, 5))};
