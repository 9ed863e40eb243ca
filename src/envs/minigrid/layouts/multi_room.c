// MultiRoom: go through a chain of rooms, from the first to the goal in the last. Reference:
// minigrid's MultiRoomEnv.

#include "envs/minigrid/layouts.h"

enum { MIN_ROOMS = GRID_OWN_OPTIONS, MAX_ROOMS, MAX_ROOM_SIZE, WIDTH, HEIGHT };
enum { ROOM_LIMIT = 32, MIN_ROOM_SIZE = 4, TRIES_PER_EXIT = 8 };

typedef struct room {
  grid_area area;   // with its walls
  grid_point door;  // its entrance
  int door_side;    // the direction of the wall that has the entrance
} room;

// Draws a room's size and, except for the first room, its offset along the wall with its entrance.
static void draw_area(grid_scene* scene, room* next, bool is_first) {
  int largest = grid_option(scene, MAX_ROOM_SIZE);
  int width = shoal_grid_rand_int(scene, MIN_ROOM_SIZE, largest + 1);
  int height = shoal_grid_rand_int(scene, MIN_ROOM_SIZE, largest + 1);
  grid_area area = {next->door.x, next->door.y, width, height};
  if (next->door_side == EAST) area.x -= width - 1;
  if (next->door_side == SOUTH) area.y -= height - 1;
  if (next->door_side == SOUTH || next->door_side == NORTH) {
    area.x = shoal_grid_rand_int(scene, area.x - width + 2, area.x);
  } else if (!is_first) {
    area.y = shoal_grid_rand_int(scene, area.y - height + 2, area.y);
  }
  next->area = area;
}

// Returns whether a room is inside the grid, and clear of all earlier rooms but the one that it
// adjoins. The comparisons are asymmetric, as the reference's are.
static bool fits(const grid_scene* scene, const room* chain, int index) {
  grid_area area = chain[index].area;
  if (area.x < 0 || area.x + area.width > scene->width) return false;
  if (area.y < 0 || area.y + area.height >= scene->height) return false;
  for (int i = 0; i < index - 1; i++) {
    grid_area other = chain[i].area;
    if (area.x + area.width >= other.x && other.x + other.width > area.x &&
        area.y + area.height >= other.y && other.y + other.height > area.y) {
      return false;
    }
  }
  return true;
}

// Draws a door out of a room, on any side but that of its entrance, and a room behind it.
static room draw_neighbor(grid_scene* scene, const room* last) {
  int side = shoal_grid_rand_int(scene, 0, GRID_NUM_DIRECTIONS - 1);
  side += side >= last->door_side;
  grid_area area = last->area;
  grid_area walls[GRID_NUM_DIRECTIONS] = {{area.x + area.width - 1, area.y + 1, 1, area.height - 2},
                                          {area.x + 1, area.y + area.height - 1, area.width - 2, 1},
                                          {area.x, area.y + 1, 1, area.height - 2},
                                          {area.x + 1, area.y, area.width - 2, 1}};
  room next = {.door = shoal_grid_rand_point(scene, walls[side]), .door_side = side ^ 2};
  draw_area(scene, &next, false);
  return next;
}

// Draws `length` connected rooms. Returns false if one did not fit.
static bool draw_chain(grid_scene* scene, room* chain, int length) {
  // the reference bounds both coordinates by the width, even if the grid is not square
  grid_area corners = {0, 0, scene->width - 2, scene->width - 2};
  chain[0] = (room){.door = shoal_grid_rand_point(scene, corners), .door_side = WEST};
  draw_area(scene, &chain[0], true);
  bool ok = fits(scene, chain, 0);
  for (int i = 1; i < length && ok; i++) {
    ok = false;
    for (int tries = 0; tries < TRIES_PER_EXIT && !ok && shoal_grid_may_try(scene); tries++) {
      chain[i] = draw_neighbor(scene, &chain[i - 1]);
      ok = fits(scene, chain, i);
    }
  }
  return ok;
}

static void generate(grid_scene* scene) {
  int length =
      shoal_grid_rand_int(scene, grid_option(scene, MIN_ROOMS), grid_option(scene, MAX_ROOMS) + 1);
  room chain[ROOM_LIMIT] = {0};
  while (!draw_chain(scene, chain, length)) {
    if (!shoal_grid_may_try(scene)) return;
  }

  unsigned allowed = GRID_ALL_COLORS;
  shoal_grid_wall_rect(scene, chain[0].area);
  for (int i = 1; i < length; i++) {
    shoal_grid_wall_rect(scene, chain[i].area);
    int color = shoal_grid_rand_color(scene, allowed);
    grid_put(scene, chain[i].door, CLOSED_DOOR + color);
    allowed = GRID_ALL_COLORS & ~(1U << color);
  }
  shoal_grid_place_agent(scene, (grid_search){chain[0].area});
  shoal_grid_place(scene, (grid_search){chain[length - 1].area}, GOAL);
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int smallest = (int)options[MIN_ROOMS].number;
  int largest = (int)options[MAX_ROOMS].number;
  if (largest < smallest) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "option maxNumRooms must be at least minNumRooms, %d, not %d", smallest,
                      largest);
  }
  grid_plan plan = {(int)options[WIDTH].number, (int)options[HEIGHT].number, 20 * largest, generate,
                    "traverse the rooms to get to the goal"};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_multi_room = {
    GRID_ENV(open_layout, WALLS_OPAQUE, GRID_NUMBER("minNumRooms", 6, 1, ROOM_LIMIT),
             GRID_NUMBER("maxNumRooms", 6, 1, ROOM_LIMIT),
             GRID_NUMBER("maxRoomSize", 10, MIN_ROOM_SIZE, 1000000),
             GRID_SIDE("width", 25, MIN_ROOM_SIZE), GRID_SIDE("height", 25, MIN_ROOM_SIZE + 1))};
