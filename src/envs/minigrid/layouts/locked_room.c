// LockedRoom: reach the goal in the locked one of six rooms along a hallway. The mission says which
// room has the key. Reference: minigrid's LockedRoomEnv.

#include "envs/minigrid/layouts.h"
#include "grid/objects.h"

enum { SIZE = GRID_OWN_OPTIONS };
enum { NUM_ROOMS = 6, HALLWAY_WIDTH = 4 };

static void write_mission(int mission, char text[GRID_MISSION_BYTES]) {
  const char* lock = grid_color_names[mission / GRID_NUM_COLORS];
  (void)snprintf(text, GRID_MISSION_BYTES,
                 "get the %s key from the %s room, unlock the %s door and go to the goal", lock,
                 grid_color_names[mission % GRID_NUM_COLORS], lock);
}

static void generate(grid_scene* scene) {
  int size = scene->width;
  int west = size / 2 - HALLWAY_WIDTH / 2;
  int east = west + HALLWAY_WIDTH;
  shoal_grid_wall_rect(scene, grid_whole(scene));
  shoal_grid_wall_rect(scene, (grid_area){west, 0, HALLWAY_WIDTH + 1, size});

  grid_area floors[NUM_ROOMS];
  grid_point doors[NUM_ROOMS];
  for (int room = 0; room < NUM_ROOMS; room++) {
    bool is_east = room % 2;
    grid_point corner = {is_east ? east : 0, room / 2 * (size / 3)};
    shoal_grid_fill(scene, (grid_area){corner.x, corner.y, west, 1}, WALL);
    floors[room] = (grid_area){corner.x + 1, corner.y + 1, west - 1, size / 3 - 1};
    doors[room] = (grid_point){is_east ? east : west, corner.y + 3};
  }

  int locked = shoal_grid_rand_int(scene, 0, NUM_ROOMS);
  grid_put(scene, shoal_grid_rand_point(scene, floors[locked]), GOAL);
  int colors[NUM_ROOMS];
  unsigned unused = GRID_ALL_COLORS;
  for (int room = 0; room < NUM_ROOMS; room++) {
    colors[room] = shoal_grid_rand_color(scene, unused);
    unused &= ~(1U << colors[room]);
    grid_put(scene, doors[room], (room == locked ? LOCKED_DOOR : CLOSED_DOOR) + colors[room]);
  }

  int key_room = locked;
  while (key_room == locked && shoal_grid_may_try(scene))
    key_room = shoal_grid_rand_int(scene, 0, NUM_ROOMS);
  grid_put(scene, shoal_grid_rand_point(scene, floors[key_room]), KEY + colors[locked]);
  shoal_grid_place_agent(scene, (grid_search){{west, 0, HALLWAY_WIDTH, size}});
  scene->episode->mission = (uint16_t)(colors[locked] * GRID_NUM_COLORS + colors[key_room]);
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[SIZE].number;
  if (size == 9) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option size cannot be 9, which puts the last two doors off the grid");
  }
  grid_plan plan = {size,
                    size,
                    10 * size,
                    generate,
                    .num_missions = GRID_NUM_COLORS * GRID_NUM_COLORS,
                    .write_mission = write_mission};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_locked_room = {
    GRID_ENV(open_layout, WALLS_OPAQUE, GRID_SIDE("size", 19, 8))};
