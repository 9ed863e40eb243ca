// LavaGap, LavaCrossing, SimpleCrossing, Maze and MazeLava: reach the goal through gaps in lava or
// wall. References: minigrid's LavaGapEnv, CrossingEnv and MazeEnv.

#include <string.h>

#include "envs/minigrid/layouts.h"

enum { SIZE = GRID_OWN_OPTIONS, OBSTACLE_TYPE, NUM_CROSSINGS };

// The reference's objects that need no arguments. A maze takes only the first two.
static const char* const obstacle_types[] = {"lava", "wall", "ball", "key", "floor", "goal", NULL};
static const char* const maze_obstacle_types[] = {"lava", "wall", NULL};
static const grid_cell obstacles[] = {LAVA, WALL, BALL + BLUE, KEY + BLUE, FLOOR + BLUE, GOAL};

// The mission follows the option and not the grid, so a snapshot's grid must have the same type.
// clang-format off
#define OBSTACLE_OPTION(types) {"obstacle_type", .words = (types), .must_match = true}
// clang-format on

static grid_cell obstacle_of(const shoal_option* options) {
  return obstacles[(int)options[OBSTACLE_TYPE].number];
}

static grid_plan plan_of(const shoal_option* options, void (*generate)(grid_scene*)) {
  int size = (int)options[SIZE].number;
  return (grid_plan){size, size, 4 * size * size, generate,
                     obstacle_of(options) == LAVA
                         ? "avoid the lava and get to the green goal square"
                         : "find the opening and get to the green goal square"};
}

// Fills a line with obstacles from wall to wall: column `at` to block EAST, or row `at` for SOUTH.
static void lay_barrier(grid_scene* scene, int blocked_direction, int at) {
  int length = scene->width - 2;
  grid_area line =
      blocked_direction == EAST ? (grid_area){at, 1, 1, length} : (grid_area){1, at, length, 1};
  shoal_grid_fill(scene, line, obstacle_of(scene->options));
}

//------------------------------------------- LavaGap ---------------------------------------------

static void generate_gap(grid_scene* scene) {
  shoal_grid_walls_and_goal(scene);
  grid_put_agent(scene, (grid_point){1, 1}, EAST);
  grid_point gap =
      shoal_grid_rand_point(scene, (grid_area){2, 1, scene->width - 4, scene->height - 2});
  lay_barrier(scene, EAST, gap.x);
  grid_put(scene, gap, EMPTY);
}

static shoal_status open_gap(const shoal_option* options, shoal_layout* layout, void** model,
                             shoal_error* error) {
  grid_plan plan = plan_of(options, generate_gap);
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_lava_gap = {
    GRID_ENV(open_gap, WALLS_OPAQUE, GRID_SIDE("size", 5, 5), OBSTACLE_OPTION(obstacle_types))};

//------------------------------------------- Crossing --------------------------------------------

// One line of obstacles, which the reference calls a river. The members are lay_barrier's
// arguments.
typedef struct river {
  uint8_t blocked_direction, at;
} river;

// Returns the first river's coordinate after `from`, or the far wall's if there is none. `lines`
// has a bit for each coordinate with a river.
static int next_river(const grid_scene* scene, uint64_t lines, int from) {
  uint64_t beyond = lines >> from >> 1;
  return beyond ? from + 1 + __builtin_ctzll(beyond) : scene->width - 1;
}

static void generate_crossings(grid_scene* scene) {
  shoal_grid_walls_and_goal(scene);
  grid_put_agent(scene, (grid_point){1, 1}, EAST);

  // choose the rivers among the even columns and rows
  river rivers[GRID_MAX_SIDE] = {0};
  int count = 0;
  for (int direction = EAST; direction <= SOUTH; direction++) {
    for (int at = 2; at < scene->width - 2; at += 2)
      rivers[count++] = (river){(uint8_t)direction, (uint8_t)at};
  }
  shoal_random_shuffle(scene->random, rivers, (uint32_t)count, sizeof *rivers);
  count = grid_slice_length(count, scene->options[NUM_CROSSINGS].number);
  uint64_t lines[2] = {0, 0};
  for (int i = 0; i < count; i++) {
    lay_barrier(scene, rivers[i].blocked_direction, rivers[i].at);
    lines[rivers[i].blocked_direction] |= (uint64_t)1 << rivers[i].at;
  }

  // make a path to the goal: cross the rivers in a random order, and leave a gap in each
  uint8_t directions[GRID_MAX_SIDE];
  for (int i = 0; i < count; i++)
    directions[i] = i < __builtin_popcountll(lines[EAST]) ? EAST : SOUTH;
  shoal_random_shuffle(scene->random, directions, (uint32_t)count, sizeof *directions);
  grid_point behind = {0, 0};
  for (int i = 0; i < count; i++) {
    grid_point gap = {next_river(scene, lines[EAST], behind.x),
                      next_river(scene, lines[SOUTH], behind.y)};
    if (directions[i] == EAST) {
      gap.y = shoal_grid_rand_int(scene, behind.y + 1, gap.y);
      behind.x = gap.x;
    } else {
      gap.x = shoal_grid_rand_int(scene, behind.x + 1, gap.x);
      behind.y = gap.y;
    }
    grid_put(scene, gap, EMPTY);
  }
}

static shoal_status open_crossings(const shoal_option* options, shoal_layout* layout, void** model,
                                   shoal_error* error) {
  if (shoal_grid_check_odd(&options[SIZE], error)) return SHOAL_BAD_VALUE;
  grid_plan plan = plan_of(options, generate_crossings);
  if (obstacle_of(options) != LAVA && obstacle_of(options) != WALL) {
    plan.mission = "get to the green goal square";
  }
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_crossing = {
    GRID_ENV(open_crossings, WALLS_OPAQUE, GRID_ODD_SIDE("size", 9, 3),
             OBSTACLE_OPTION(obstacle_types), GRID_ANY_OR_NONE("num_crossings", 1))};

//--------------------------------------------- Maze ----------------------------------------------

// The obstacles that a growing maze has yet to consider, oldest first. Each is also marked in the
// grid, so that it is not listed twice.
typedef struct maze_frontier {
  int count;
  grid_packed_point points[GRID_MAX_SIDE * GRID_MAX_SIDE];
} maze_frontier;
enum { ON_FRONTIER = UNSEEN };

// The sides of a new passage that join the frontier, by the side on which it was entered. The order
// is the reference's, and decides which cell a draw selects.
enum { NOT_ENTERED = GRID_NUM_DIRECTIONS };
static const uint8_t sides_in_order[][GRID_NUM_DIRECTIONS] = {
    [EAST] = {NORTH, SOUTH, WEST, EAST},        [SOUTH] = {NORTH, WEST, EAST, SOUTH},
    [WEST] = {EAST, SOUTH, NORTH, WEST},        [NORTH] = {SOUTH, WEST, EAST, NORTH},
    [NOT_ENTERED] = {WEST, NORTH, SOUTH, EAST},
};

// Makes a cell a passage, and adds the obstacles beside it to the frontier.
static void carve(grid_scene* scene, maze_frontier* frontier, grid_point at, int entered_side) {
  grid_put(scene, at, EMPTY);
  for (int i = 0; i < GRID_NUM_DIRECTIONS; i++) {
    grid_point next = grid_ahead(at, sides_in_order[entered_side][i]);
    bool is_inside =
        next.x > 0 && next.x < scene->width - 1 && next.y > 0 && next.y < scene->height - 1;
    grid_cell cell = grid_get(scene, next);
    if (!is_inside || cell == EMPTY || cell == ON_FRONTIER) continue;
    grid_put(scene, next, ON_FRONTIER);
    frontier->points[frontier->count++] = grid_pack(next);
  }
}

// Removes a random point from the frontier, and returns it.
static grid_point take_any(grid_scene* scene, maze_frontier* frontier) {
  int index = shoal_grid_rand_int(scene, 0, frontier->count--);
  grid_packed_point* taken = frontier->points + index;
  grid_point at = grid_unpack(*taken);
  memmove(taken, taken + 1, (size_t)(frontier->count - index) * sizeof *taken);
  return at;
}

// Returns a bit for each direction in which a passage adjoins a point.
static unsigned passages_beside(const grid_scene* scene, grid_point at) {
  unsigned sides = 0;
  for (int side = 0; side < GRID_NUM_DIRECTIONS; side++)
    sides |= (unsigned)(grid_get(scene, grid_ahead(at, side)) == EMPTY) << side;
  return sides;
}

// Returns a random passage of the column that starts at `at`, counting them in `direction`.
static grid_point any_passage(grid_scene* scene, grid_point at, int direction) {
  grid_point passages[GRID_MAX_SIDE] = {0};
  int count = 0;
  for (; grid_contains(scene, at); at = grid_ahead(at, direction)) {
    if (grid_get(scene, at) == EMPTY) passages[count++] = at;
  }
  return passages[shoal_grid_rand_int(scene, 0, count)];
}

// Generates a maze by randomized Prim's algorithm. A cell is carved only if it adjoins exactly one
// passage, so there are no loops, and a finished maze has a passage in every inner column.
static void generate_maze(grid_scene* scene) {
  grid_area inside = {1, 1, scene->width - 2, scene->height - 2};
  grid_cell obstacle = obstacle_of(scene->options);
  shoal_grid_wall_rect(scene, grid_whole(scene));
  shoal_grid_fill(scene, inside, obstacle);

  maze_frontier frontier;
  frontier.count = 0;
  carve(scene, &frontier, shoal_grid_rand_point(scene, inside), NOT_ENTERED);
  while (frontier.count > 0) {
    if (!shoal_grid_may_try(scene)) return;
    grid_point at = take_any(scene, &frontier);
    unsigned sides = passages_beside(scene, at);
    if (__builtin_popcount(sides) == 1) {
      carve(scene, &frontier, at, __builtin_ctz(sides));
    } else {
      grid_put(scene, at, obstacle);
    }
  }

  grid_put_agent(scene, any_passage(scene, (grid_point){1, 1}, SOUTH), EAST);
  grid_put(scene, any_passage(scene, (grid_point){inside.width, inside.height}, NORTH), GOAL);
}

static shoal_status open_maze(const shoal_option* options, shoal_layout* layout, void** model,
                              shoal_error* error) {
  if (shoal_grid_check_odd(&options[SIZE], error)) return SHOAL_BAD_VALUE;
  grid_plan plan = plan_of(options, generate_maze);
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_perfect_maze = {GRID_ENV(
    open_maze, WALLS_OPAQUE, GRID_ODD_SIDE("size", 9, 5), OBSTACLE_OPTION(maze_obstacle_types))};
