// Playground: nine rooms with doors and objects, and no goal or reward. Reference: minigrid's
// PlaygroundEnv.

#include "envs/minigrid/layouts.h"
#include "grid/objects.h"

enum { ROOMS = 3, PITCH = 6, SIDE = ROOMS * PITCH + 1, NUM_OBJECTS = 12 };

static void add_door(grid_scene* scene, grid_area wall) {
  grid_point at = shoal_grid_rand_point(scene, wall);
  grid_put(scene, at, CLOSED_DOOR + shoal_grid_rand_color(scene, GRID_ALL_COLORS));
}

static void generate(grid_scene* scene) {
  for (int at = 0; at < SIDE; at += PITCH) {
    shoal_grid_fill(scene, (grid_area){at, 0, 1, SIDE}, WALL);
    shoal_grid_fill(scene, (grid_area){0, at, SIDE, 1}, WALL);
  }
  for (int y = 0; y < SIDE - 1; y += PITCH) {
    for (int x = 0; x < SIDE - 1; x += PITCH) {
      if (x + PITCH < SIDE - 1) add_door(scene, (grid_area){x + PITCH, y + 1, 1, PITCH - 2});
      if (y + PITCH < SIDE - 1) add_door(scene, (grid_area){x + 1, y + PITCH, PITCH - 2, 1});
    }
  }

  grid_search anywhere = {grid_whole(scene)};
  shoal_grid_place_agent(scene, anywhere);
  for (int i = 0; i < NUM_OBJECTS; i++) {
    shoal_grid_place(scene, anywhere, shoal_grid_rand_object(scene, GRID_NUM_KINDS));
  }
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  grid_plan plan = {SIDE, SIDE, 100, generate, ""};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_playground = {GRID_ENV(open_layout, WALLS_OPAQUE, {NULL})};
