// The levels that need a key. Reference: the classes of minigrid's babyai/unlock.py, GoToImpUnlock
// of its goto.py, and KeyCorridor of its other.py.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"
#include "grid/objects.h"

//---------------------------------- a maze with a locked room ------------------------------------

static grid_cell lock_any_room(baby_builder* builder) {
  return shoal_baby_lock_room(builder, shoal_baby_draw_room(builder, baby_any_room), RANDOM);
}

// Puts `count` objects in each room but the locked one, and the agent in one of those.
static void furnish_outside_lock(baby_builder* builder, int count) {
  const grid_rooms* rooms = &builder->rooms;
  for (int i = 0; i < rooms->columns * rooms->rows; i++) {
    grid_point room = {i / rooms->rows, i % rooms->rows};
    if (baby_is_locked_room(builder, room)) continue;
    shoal_baby_add_distractors(builder, room, count, ANY_OBJECTS, NULL);
  }
  shoal_baby_place_agent_outside_lock(builder);
  baby_require_reach(builder);
}

// Open a door of the locked one's color. Half of the time no other has it.
static void maze(baby_builder* builder) {
  grid_cell door = lock_any_room(builder);
  unsigned unused = baby_draw_bool(builder) ? 1U << grid_color(door) : 0;
  shoal_rooms_connect(&builder->rooms, builder->locked_room, GRID_ALL_COLORS & ~unused);
  furnish_outside_lock(builder, 3);
  baby_instruct(builder, VERB_OPEN, baby_describe(door));
}
BABY_ENV(unlock, BABY_LEVEL(maze), BABY_ROOMS(1));

// Go to an object like the one in the locked room.
static void implicit(baby_builder* builder) {
  lock_any_room(builder);
  baby_connect(builder);
  furnish_outside_lock(builder, 2);
  grid_cell object = EMPTY;
  shoal_baby_add_distractors(builder, builder->locked_room, 1, ANY_OBJECTS, &object);
  baby_instruct(builder, VERB_GO_TO, baby_describe(object));
}
BABY_ENV(go_to_imp_unlock, BABY_LEVEL(implicit), BABY_ROOMS(1));

// Pick up an object in a locked room beside a corridor. The key is on the corridor's other side.
static void corridor(baby_builder* builder) {
  enum { KEY_SIDE, CORRIDOR, LOCKED_SIDE };
  int rows = builder->rooms.rows;
  for (int row = 0; row + 1 < rows; row++) {
    shoal_baby_remove_wall(builder, (grid_point){CORRIDOR, row}, SOUTH);
  }

  grid_point locked = builder->locked_room = (grid_point){LOCKED_SIDE, baby_draw(builder, rows)};
  grid_cell door = shoal_baby_add_door(builder, locked, WEST, LOCKED_DOOR, RANDOM);
  int type = builder->level->obj_type;
  int kind = type == BABY_NONE ? RANDOM : KEY + (BALL - KEY) * type;
  grid_cell object = shoal_baby_add_object(builder, locked, kind, RANDOM);
  shoal_baby_add_object(builder, (grid_point){KEY_SIDE, baby_draw(builder, rows)}, KEY,
                        grid_color(door));

  baby_place_agent(builder, (grid_point){CORRIDOR, rows / 2});
  baby_connect(builder);
  baby_instruct(builder, VERB_PICK_UP, baby_describe_type(object));
}
BABY_ENV(key_corridor, BABY_LEVEL(corridor, .time_in_rooms = 30), BABY_ROOM_SIZE(6), BABY_ROWS(1),
         BABY_COLS(3), BABY_WORD_OR_NONE("obj_type", 1, grid_kind_names));

//--------------------------------- the middle room and its door ----------------------------------

static void local(baby_builder* builder) {
  grid_cell door = shoal_baby_add_door(builder, baby_middle_room, RANDOM, LOCKED_DOOR, RANDOM);
  shoal_baby_add_object(builder, baby_middle_room, KEY, grid_color(door));
  int count = builder->level->distractors ? 3 : 0;
  shoal_baby_add_distractors(builder, baby_middle_room, count, UNIQUE_OBJECTS, NULL);
  baby_place_agent(builder, baby_middle_room);
  baby_instruct(builder, VERB_OPEN, baby_describe_type(door));
}
BABY_ENV(unlock_local, BABY_LEVEL(local), BABY_ROOMS(2), GRID_FLAG("distractors", 0));

static void key_in_box(baby_builder* builder) {
  grid_cell door = shoal_baby_add_door(builder, baby_middle_room, RANDOM, LOCKED_DOOR, RANDOM);
  int color = shoal_grid_rand_color(builder->scene, GRID_ALL_COLORS);
  shoal_rooms_place(&builder->rooms, baby_middle_room, FULL_BOX + color);
  builder->task->progress.boxed = (grid_cell)(KEY + grid_color(door));
  baby_place_agent(builder, baby_middle_room);
  baby_instruct(builder, VERB_OPEN, baby_describe_type(door));
}
BABY_ENV(key_in_box, BABY_LEVEL(key_in_box), BABY_ROOMS(2));

//---------------------------------------- rooms in a row -----------------------------------------

static void box_behind_door(baby_builder* builder) {
  grid_cell box = shoal_baby_add_object(builder, baby_second_room, BOX, RANDOM);
  grid_cell door = shoal_baby_add_door(builder, baby_first_room, EAST, LOCKED_DOOR, RANDOM);
  shoal_baby_add_object(builder, baby_first_room, KEY, grid_color(door));
  int count = builder->level->distractors ? 4 : 0;
  shoal_baby_add_distractors(builder, baby_any_room, count, UNIQUE_OBJECTS, NULL);
  baby_place_agent(builder, baby_first_room);
  baby_instruct(builder, VERB_PICK_UP, baby_describe(box));
}
BABY_ENV(unlock_pickup,
         BABY_LEVEL(box_behind_door, .room_size = 6, BABY_TWO_ROOMS, .time_in_rooms = 8),
         GRID_FLAG("distractors", 0));

// The same, with a ball in front of the door.
static void box_behind_blocked_door(baby_builder* builder) {
  grid_cell box = shoal_baby_add_object(builder, baby_second_room, BOX, RANDOM);
  grid_cell door = shoal_baby_add_door(builder, baby_first_room, EAST, LOCKED_DOOR, RANDOM);
  grid_point doorway = shoal_rooms_doorway(&builder->rooms, baby_first_room, EAST);
  grid_put(builder->scene, grid_ahead(doorway, WEST),
           shoal_baby_draw_object(builder, BALL, RANDOM));
  shoal_baby_add_object(builder, baby_first_room, KEY, grid_color(door));
  baby_place_agent(builder, baby_first_room);
  baby_instruct(builder, VERB_PICK_UP, baby_describe_type(box));
}
BABY_ENV(blocked_unlock_pickup,
         BABY_LEVEL(box_behind_blocked_door, .room_size = 6, BABY_TWO_ROOMS, .time_in_rooms = 16),
         BABY_NO_OPTIONS);

// A ball in the western room of three, whose key is locked in the eastern one.
static void two_locks(baby_builder* builder) {
  int colors[2];
  shoal_baby_draw_colors(builder, 2, colors);
  shoal_baby_add_door(builder, baby_first_room, EAST, LOCKED_DOOR, colors[0]);
  shoal_baby_add_object(builder, (grid_point){2, 0}, KEY, colors[0]);
  shoal_baby_add_door(builder, baby_second_room, EAST, LOCKED_DOOR, colors[1]);
  shoal_baby_add_object(builder, baby_second_room, KEY, colors[1]);
  grid_cell ball = shoal_baby_add_object(builder, baby_first_room, BALL, RANDOM);
  baby_place_agent(builder, baby_second_room);
  baby_instruct(builder, VERB_PICK_UP, baby_describe_type(ball));
}
BABY_ENV(unlock_to_unlock,
         BABY_LEVEL(two_locks, .room_size = 6, .num_rows = 1, .num_cols = 3, .time_in_rooms = 30),
         BABY_NO_OPTIONS);
