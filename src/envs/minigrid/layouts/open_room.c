// Empty, DistShift and Dynamic-Obstacles: cross one room to the goal, from a given or a random
// start. DistShift adds two strips of lava, and Dynamic-Obstacles adds moving balls. References:
// minigrid's EmptyEnv, DistShiftEnv and DynamicObstaclesEnv.

#include "envs/minigrid/layouts.h"

static const char mission[] = "get to the green goal square";

enum { START = GRID_OWN_OPTIONS, START_DIRECTION, AFTER_START };

#define START_OPTIONS                                                             \
  {"agent_start_pos", 1, 1, GRID_MAX_SIDE - 2, .whole = true, .takes_none = true, \
   .takes_pair = true},                                                           \
      GRID_NUMBER("agent_start_dir", EAST, EAST, NORTH)

static shoal_status check_start(const grid_plan* plan, const shoal_option* start,
                                shoal_error* error) {
  if (isnan(start->number) ||
      (start->number < plan->width - 1 && start->second < plan->height - 1)) {
    return SHOAL_OK;
  }
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "option agent_start_pos must be inside the walls, up to (%d, %d), not (%g, %g)",
                    plan->width - 2, plan->height - 2, start->number, start->second);
}

static void start_agent(grid_scene* scene) {
  const shoal_option* start = &scene->options[START];
  if (isnan(start->number)) {
    shoal_grid_place_agent(scene, (grid_search){grid_whole(scene)});
  } else {
    grid_put_agent(scene, (grid_point){(int)start->number, (int)start->second},
                   grid_option(scene, START_DIRECTION));
  }
}

//-------------------------------------------- Empty ----------------------------------------------

enum { SIZE = AFTER_START, NUM_OBSTACLES };

static void generate_empty(grid_scene* scene) {
  shoal_grid_walls_and_goal(scene);
  start_agent(scene);
}

static shoal_status open_empty(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  int size = (int)options[SIZE].number;
  grid_plan plan = {size, size, 4 * size * size, generate_empty, mission};
  if (check_start(&plan, &options[START], error)) return SHOAL_BAD_VALUE;
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_empty = {
    GRID_ENV(open_empty, WALLS_TRANSPARENT, START_OPTIONS, GRID_SIDE("size", 8, 3))};

//------------------------------------------ DistShift --------------------------------------------

enum { WIDTH = AFTER_START, HEIGHT, SECOND_STRIP };

static void generate_strips(grid_scene* scene) {
  shoal_grid_wall_rect(scene, grid_whole(scene));
  grid_put(scene, (grid_point){scene->width - 2, 1}, GOAL);
  shoal_grid_fill(scene, (grid_area){3, 1, scene->width - 6, 1}, LAVA);
  shoal_grid_fill(scene, (grid_area){3, grid_option(scene, SECOND_STRIP), scene->width - 6, 1},
                  LAVA);
  start_agent(scene);
}

static shoal_status open_strips(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int width = (int)options[WIDTH].number;
  int height = (int)options[HEIGHT].number;
  grid_plan plan = {width, height, 4 * width * height, generate_strips, mission};
  if (check_start(&plan, &options[START], error)) return SHOAL_BAD_VALUE;
  if (width > 6 && options[SECOND_STRIP].number >= height) {  // a narrower grid has no strips
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option strip2_row must be below the height, %d, not %g", height,
                      options[SECOND_STRIP].number);
  }
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_dist_shift = {
    GRID_ENV(open_strips, WALLS_TRANSPARENT, START_OPTIONS, GRID_SIDE("width", 9, 3),
             GRID_SIDE("height", 7, 3), GRID_NUMBER("strip2_row", 2, 0, GRID_MAX_SIDE))};

//-------------------------------------- Dynamic-Obstacles ----------------------------------------

enum { OBSTACLE_RETRIES = 100 };

static void generate_obstacles(grid_scene* scene) {
  generate_empty(scene);
  grid_search anywhere = {grid_whole(scene), OBSTACLE_RETRIES};
  for (int i = 0; i < scene->num_obstacles; i++) {
    scene->obstacles[i] = grid_pack(shoal_grid_place(scene, anywhere, GRID_OBSTACLE));
  }
}

// Moves each obstacle to a random free neighboring cell, and then applies the action. Going forward
// is a crash if anything but the goal, even a wall, was ahead before the obstacles moved.
static grid_outcome act_among_obstacles(grid_scene* scene, int action) {
  grid_cell front = grid_get(scene, grid_front(scene));
  for (int i = 0; i < scene->num_obstacles; i++) {
    grid_point from = grid_unpack(scene->obstacles[i]);
    grid_point to = from;
    grid_search nearby = {{from.x - 1, from.y - 1, 3, 3}, OBSTACLE_RETRIES};
    if (!shoal_grid_find(scene, nearby, &to)) continue;
    grid_put(scene, to, GRID_OBSTACLE);
    grid_put(scene, from, EMPTY);
    scene->obstacles[i] = grid_pack(to);
  }
  grid_outcome outcome = grid_act(scene, action);
  return action == FORWARD && front != EMPTY && grid_kind(front) != GOAL ? CRASHED : outcome;
}

static shoal_status open_obstacles(const shoal_option* options, shoal_layout* layout, void** model,
                                   shoal_error* error) {
  int size = (int)options[SIZE].number;
  double asked = fmax(0, options[NUM_OBSTACLES].number);
  int count = asked > size / 2.0 + 1 ? size / 2 : (int)asked;  // as the reference does
  grid_plan plan = {size,
                    size,
                    4 * size * size,
                    generate_obstacles,
                    mission,
                    .act = act_among_obstacles,
                    .num_actions = FORWARD + 1,
                    .num_obstacles = count};
  if (check_start(&plan, &options[START], error)) return SHOAL_BAD_VALUE;
  if (count && count + 2 > (size - 2) * (size - 2)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "a grid of size %d has no room for n_obstacles=%d",
                      size, count);
  }
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_dynamic_obstacles = {GRID_ENV(
    open_obstacles, WALLS_TRANSPARENT, START_OPTIONS, GRID_SIDE("size", 8, 3), {"n_obstacles", 4})};
