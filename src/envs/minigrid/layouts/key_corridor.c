// KeyCorridor: pick up an object in a locked room beside a corridor. The key is in a room on the
// corridor's other side. Reference: minigrid's KeyCorridorEnv.

#include "envs/minigrid/layouts.h"
#include "grid/objects.h"
#include "grid/rooms.h"

enum { NUM_ROWS = GRID_OWN_OPTIONS, OBJECT_TYPE, ROOM_SIZE, NUM_COLS };
enum { KEY_SIDE, CORRIDOR, LOCKED_SIDE, LEAST_COLUMNS };

static void write_mission(int mission, char text[GRID_MISSION_BYTES]) {
  (void)snprintf(text, GRID_MISSION_BYTES, "pick up the %s %s", GRID_OBJECT_NAME(mission));
}

static void generate(grid_scene* scene) {
  static const grid_cell kinds[GRID_NUM_KINDS] = {WANTED_KEY, BALL, BOX};
  int size = grid_option(scene, ROOM_SIZE);
  grid_rooms rooms;
  shoal_rooms_build(&rooms, scene, size);
  shoal_grid_fill(scene, (grid_area){size, 1, size - 2, scene->height - 2}, EMPTY);

  grid_point locked = {LOCKED_SIDE, shoal_grid_rand_int(scene, 0, rooms.rows)};
  int lock = shoal_grid_rand_color(scene, GRID_ALL_COLORS);
  grid_put(scene, shoal_rooms_doorway(&rooms, locked, WEST), LOCKED_DOOR + lock);

  int kind = grid_option(scene, OBJECT_TYPE);
  int color = shoal_grid_rand_color(scene, GRID_ALL_COLORS);
  scene->episode->wanted = (grid_cell)(kinds[kind] + color);
  scene->episode->mission = (uint16_t)(color * GRID_NUM_KINDS + kind);
  shoal_rooms_place(&rooms, locked, scene->episode->wanted);

  shoal_rooms_place(&rooms, (grid_point){KEY_SIDE, shoal_grid_rand_int(scene, 0, rooms.rows)},
                    KEY + lock);
  shoal_rooms_place_agent(&rooms, (grid_point){CORRIDOR, rooms.rows / 2});
  shoal_rooms_connect(&rooms, locked, GRID_ALL_COLORS);
}

static shoal_status open_layout(const shoal_option* options, shoal_layout* layout, void** model,
                                shoal_error* error) {
  int size = (int)options[ROOM_SIZE].number;
  grid_plan plan = {grid_rooms_span(size, (int)options[NUM_COLS].number),
                    grid_rooms_span(size, (int)options[NUM_ROWS].number),
                    30 * size * size,
                    generate,
                    .num_missions = GRID_NUM_OBJECT_IDS,
                    .write_mission = write_mission,
                    .act = grid_act_to_pick_up,
                    .wants_one_object = true};
  return shoal_grid_open(&plan, options, layout, model, error);
}

const shoal_env shoal_grid_key_corridor = {
    GRID_ENV(open_layout, WALLS_OPAQUE, GRID_EXTENT("num_rows", 3, 1, GRID_MAX_ROOMS_IN_LINE),
             {"obj_type", 1, .words = grid_kind_names}, GRID_SIDE("room_size", 6, 3),
             {"num_cols", LEAST_COLUMNS, LEAST_COLUMNS, GRID_MAX_ROOMS_IN_LINE, .whole = true,
              .must_match = true, .is_added_ = true})};
