// FourRooms: reach a goal in four rooms that gaps in their walls connect. The agent and the goal
// start anywhere. Reference: minigrid's FourRoomsEnv.

#include "envs/minigrid/layouts.h"

enum { AGENT_POS = GRID_OWN_OPTIONS, GOAL_POS };
enum { SIDE = 19, MIDDLE = SIDE / 2 };

static grid_point given_point(const shoal_option* option) {
  return (grid_point){(int)option->number, (int)option->second};
}

static void generate(grid_scene* scene) {
  static const grid_area walls[] = {{MIDDLE, 1, 1, MIDDLE - 1},
                                    {1, MIDDLE, MIDDLE - 1, 1},
                                    {MIDDLE + 1, MIDDLE, MIDDLE - 1, 1},
                                    {MIDDLE, MIDDLE + 1, 1, MIDDLE - 1}};
  shoal_grid_wall_rect(scene, grid_whole(scene));
  grid_put(scene, (grid_point){MIDDLE, MIDDLE}, WALL);
  for (size_t i = 0; i < sizeof walls / sizeof *walls; i++) {
    shoal_grid_fill(scene, walls[i], WALL);
    grid_put(scene, shoal_grid_rand_point(scene, walls[i]), EMPTY);
  }

  grid_search anywhere = {grid_whole(scene)};
  if (isnan(scene->options[AGENT_POS].number)) {
    shoal_grid_place_agent(scene, anywhere);
  } else {
    grid_point start = given_point(&scene->options[AGENT_POS]);
    grid_put(scene, start, EMPTY);
    grid_put_agent(scene, start, shoal_grid_rand_int(scene, 0, GRID_NUM_DIRECTIONS));
  }
  if (isnan(scene->options[GOAL_POS].number)) {
    shoal_grid_place(scene, anywhere, GOAL);
  } else {
    grid_put(scene, given_point(&scene->options[GOAL_POS]), GOAL);
  }
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  grid_plan plan = {SIDE, SIDE, 100, generate, "reach the goal"};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_four_rooms = {GRID_ENV(
    open_layout, WALLS_OPAQUE,
    {"agent_pos", NAN, 0, SIDE - 1, .whole = true, .takes_none = true, .takes_pair = true},
    {"goal_pos", NAN, 0, SIDE - 1, .whole = true, .takes_none = true, .takes_pair = true})};
