// ObstructedMaze: pick up the blue ball behind locked doors. Balls may block the doors, and the
// keys may be in boxes. References: minigrid's ObstructedMaze_1Dlhb, ObstructedMaze_Full and its
// v1.

#include "envs/minigrid/layouts.h"
#include "grid/rooms.h"

enum { KEY_IN_BOX = GRID_OWN_OPTIONS, BLOCKED, AGENT_ROOM, NUM_QUARTERS, NUM_ROOMS_VISITED };
enum { ROOM_SIZE = 6, STEPS_PER_ROOM = 4 * ROOM_SIZE * ROOM_SIZE, WANTED = BALL + BLUE };

// Builds the rooms, and draws the order of the doors' colors.
static void build_rooms(grid_rooms* rooms, grid_scene* scene, int colors[GRID_NUM_COLORS]) {
  shoal_rooms_build(rooms, scene, ROOM_SIZE);
  unsigned unused = GRID_ALL_COLORS;
  for (int i = 0; i < GRID_NUM_COLORS; i++) {
    colors[i] = shoal_grid_rand_color(scene, unused);
    unused &= ~(1U << colors[i]);
  }
  scene->episode->wanted = WANTED;
}

// Adds a locked door to a room, and a ball in front of it if the option `blocked` is set.
static void add_lock(grid_rooms* rooms, grid_point room, int direction, int color) {
  grid_point door = shoal_rooms_doorway(rooms, room, direction);
  grid_put(rooms->scene, door, LOCKED_DOOR + color);
  if (grid_option(rooms->scene, BLOCKED)) {
    grid_put(rooms->scene, grid_ahead(door, direction + 2), BALL + GREEN);
  }
}

static void add_key(grid_rooms* rooms, grid_point room, int color) {
  shoal_rooms_place(rooms, room, (grid_option(rooms->scene, KEY_IN_BOX) ? BOXED_KEY : KEY) + color);
}

static void generate_pair(grid_scene* scene) {
  const grid_point near = {0, 0};
  grid_rooms rooms;
  int colors[GRID_NUM_COLORS];
  build_rooms(&rooms, scene, colors);
  add_lock(&rooms, near, EAST, colors[0]);
  add_key(&rooms, near, colors[0]);
  shoal_rooms_place(&rooms, (grid_point){1, 0}, WANTED);
  shoal_rooms_place_agent(&rooms, near);
}

static int count_quarters(const shoal_option* options) {
  return grid_slice_length(GRID_NUM_DIRECTIONS, options[NUM_QUARTERS].number);
}

// Builds the maze of 3 by 3 rooms. In v0, a room's second blocking ball can land on its first key,
// which is then lost. v1 sets `keys_come_last` to prevent that.
static void build_full(grid_scene* scene, bool keys_come_last) {
  static const grid_point corners[] = {{2, 0}, {2, 2}, {0, 2}, {0, 0}};
  const grid_point middle = {1, 1};
  grid_rooms rooms;
  int colors[GRID_NUM_COLORS];
  build_rooms(&rooms, scene, colors);

  int num_quarters = count_quarters(scene->options);
  for (int direction = 0; direction < num_quarters; direction++) {
    grid_put(scene, shoal_rooms_doorway(&rooms, middle, direction),
             CLOSED_DOOR + colors[direction]);
    grid_point side = grid_ahead(middle, direction);
    int left_color = colors[(direction + GRID_NUM_COLORS - 1) % GRID_NUM_COLORS];
    int right_color = colors[direction + 1];
    add_lock(&rooms, side, (direction + 3) & 3, left_color);
    if (!keys_come_last) add_key(&rooms, side, left_color);
    add_lock(&rooms, side, (direction + 1) & 3, right_color);
    if (keys_come_last) add_key(&rooms, side, left_color);
    add_key(&rooms, side, right_color);
  }

  shoal_rooms_place(&rooms, corners[shoal_grid_rand_int(scene, 0, num_quarters)], WANTED);

  // a negative index counts from the last room, as in Python
  const shoal_option* start = &scene->options[AGENT_ROOM];
  shoal_rooms_place_agent(&rooms,
                          (grid_point){((int)start->number + 3) % 3, ((int)start->second + 3) % 3});
}

static void generate_full(grid_scene* scene) {
  build_full(scene, false);
}
static void generate_full_v1(grid_scene* scene) {
  build_full(scene, true);
}

static grid_plan plan_of(int columns, int rows, double rooms_visited,
                         void (*generate)(grid_scene*)) {
  return (grid_plan){grid_rooms_span(ROOM_SIZE, columns),
                     grid_rooms_span(ROOM_SIZE, rows),
                     STEPS_PER_ROOM * (int)rooms_visited,
                     generate,
                     "pick up the blue ball",
                     .act = grid_act_to_pick_up,
                     .wants_one_object = true};
}

static shoal_status open_pair(const shoal_option* options, shoal_layout* layout, void** model,
                              shoal_error* error) {
  grid_plan plan = plan_of(2, 1, 2, generate_pair);
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_full_with(void (*generate)(grid_scene*), const shoal_option* options,
                                   shoal_layout* layout, void** model, shoal_error* error) {
  if (!count_quarters(options)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "option num_quarters=%g leaves no room for the ball",
                      options[NUM_QUARTERS].number);
  }
  grid_plan plan = plan_of(3, 3, options[NUM_ROOMS_VISITED].number, generate);
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_full(const shoal_option* options, shoal_layout* layout, void** model,
                              shoal_error* error) {
  return open_full_with(generate_full, options, layout, model, error);
}

static shoal_status open_full_v1(const shoal_option* options, shoal_layout* layout, void** model,
                                 shoal_error* error) {
  return open_full_with(generate_full_v1, options, layout, model, error);
}

#define PAIR_OPTIONS GRID_FLAG("key_in_box", 1), GRID_FLAG("blocked", 1)
#define FULL_OPTIONS                                                         \
  PAIR_OPTIONS, {"agent_room", 1, -3, 2, .whole = true, .takes_pair = true}, \
      GRID_ANY_OR_NONE("num_quarters", 4),                                   \
      GRID_NUMBER("num_rooms_visited", 25, -10000000, 10000000)

const shoal_env shoal_grid_maze_pair = {GRID_ENV(open_pair, WALLS_OPAQUE, PAIR_OPTIONS)};
const shoal_env shoal_grid_maze_full = {GRID_ENV(open_full, WALLS_OPAQUE, FULL_OPTIONS)};
const shoal_env shoal_grid_maze_full_v1 = {GRID_ENV(open_full_v1, WALLS_OPAQUE, FULL_OPTIONS)};
