// Unlock, UnlockPickup and BlockedUnlockPickup: unlock the door between two rooms. The latter two
// are won by picking up a box behind it, and in the last a ball blocks the door. References:
// minigrid's UnlockEnv, UnlockPickupEnv and BlockedUnlockPickupEnv.

#include "envs/minigrid/layouts.h"
#include "grid/objects.h"
#include "grid/rooms.h"

enum { ROOM_SIZE = 6, WIDTH = 2 * ROOM_SIZE - 1, ROOM_AREA = ROOM_SIZE * ROOM_SIZE };

static void build(grid_scene* scene, bool has_box, bool is_blocked) {
  const grid_point near = {0, 0};
  grid_rooms rooms;
  shoal_rooms_build(&rooms, scene, ROOM_SIZE);
  if (has_box) {
    int color = shoal_grid_rand_color(scene, GRID_ALL_COLORS);
    scene->episode->mission = (uint16_t)color;
    scene->episode->wanted = (grid_cell)(BOX + color);
    shoal_rooms_place(&rooms, (grid_point){1, 0}, BOX + color);
  }

  grid_point door = shoal_rooms_doorway(&rooms, near, EAST);
  int lock = shoal_grid_rand_color(scene, GRID_ALL_COLORS);
  grid_put(scene, door, LOCKED_DOOR + lock);
  scene->episode->target = grid_pack(door);
  if (is_blocked) {
    grid_put(scene, grid_ahead(door, WEST), BALL + shoal_grid_rand_color(scene, GRID_ALL_COLORS));
  }
  shoal_rooms_place(&rooms, near, KEY + lock);
  shoal_rooms_place_agent(&rooms, near);
}

static void generate_door(grid_scene* scene) {
  build(scene, false, false);
}
static void generate_box(grid_scene* scene) {
  build(scene, true, false);
}
static void generate_blocked(grid_scene* scene) {
  build(scene, true, true);
}

static void write_mission(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "pick up the %s box", grid_color_names[mission]);
}

static grid_outcome act_to_unlock(grid_scene* scene, int action) {
  grid_outcome outcome = grid_act(scene, action);
  grid_cell door = grid_get(scene, grid_unpack(scene->episode->target));
  return grid_kind(door) == OPEN_DOOR && action == TOGGLE ? WON : outcome;
}

static shoal_status open_door(const shoal_option* options, shoal_layout* layout, void** model,
                              shoal_error* error) {
  grid_plan plan = {WIDTH,
                    ROOM_SIZE,
                    8 * ROOM_AREA,
                    generate_door,
                    "open the door",
                    .act = act_to_unlock,
                    .num_task_doors = 1};
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_box(const shoal_option* options, shoal_layout* layout, void** model,
                             shoal_error* error) {
  grid_plan plan = {WIDTH,
                    ROOM_SIZE,
                    8 * ROOM_AREA,
                    generate_box,
                    .num_missions = GRID_NUM_COLORS,
                    .write_mission = write_mission,
                    .has_envpool_mission_id = true,
                    .act = grid_act_to_pick_up,
                    .wants_one_object = true};
  return shoal_grid_open(&plan, options, layout, model, error);
}

static shoal_status open_blocked(const shoal_option* options, shoal_layout* layout, void** model,
                                 shoal_error* error) {
  grid_plan plan = {WIDTH,
                    ROOM_SIZE,
                    16 * ROOM_AREA,
                    generate_blocked,
                    .num_missions = GRID_NUM_COLORS,
                    .write_mission = write_mission,
                    .act = grid_act_to_pick_up,
                    .wants_one_object = true};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_unlock = {GRID_ENV(open_door, WALLS_OPAQUE, {NULL})};
const shoal_env shoal_grid_unlock_pickup = {GRID_ENV(open_box, WALLS_OPAQUE, {NULL})};
const shoal_env shoal_grid_blocked_unlock_pickup = {GRID_ENV(open_blocked, WALLS_OPAQUE, {NULL})};
