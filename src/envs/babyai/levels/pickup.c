// The levels that can ask to pick up an object, and that need no key. Reference: the classes of
// minigrid's babyai/pickup.py, and FindObjS5, OneRoomS8 and ActionObjDoor of its other.py.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"

static void pick_up_any(baby_builder* builder, const grid_cell* objects, int count) {
  baby_instruct(builder, VERB_PICK_UP, baby_describe(objects[baby_draw(builder, count)]));
}

//-------------------------------------------- mazes ----------------------------------------------

static void maze(baby_builder* builder) {
  grid_cell objects[18];
  shoal_baby_furnish_maze(builder, sizeof objects, objects);
  baby_require_reach(builder);
  pick_up_any(builder, objects, sizeof objects);
}
BABY_ENV(pickup, BABY_LEVEL(maze), BABY_ROOMS(1));

static void blocked_maze(baby_builder* builder) {
  grid_cell objects[20];
  shoal_baby_furnish_maze(builder, sizeof objects, objects);
  if (shoal_baby_can_reach_all(builder)) shoal_baby_reject(builder, "nothing is blocked");
  pick_up_any(builder, objects, sizeof objects);
}
BABY_ENV(unblock_pickup, BABY_LEVEL(blocked_maze), BABY_ROOMS(1));

// The maze's only object, in the room to the north of the agent's.
static void above(baby_builder* builder) {
  grid_cell object = shoal_baby_add_object(builder, baby_second_room, RANDOM, RANDOM);
  shoal_baby_add_door(builder, baby_middle_room, NORTH, CLOSED_DOOR, RANDOM);
  baby_place_agent(builder, baby_middle_room);
  baby_connect(builder);
  baby_instruct(builder, VERB_PICK_UP, baby_describe(object));
}
BABY_ENV(pickup_above, BABY_LEVEL(above, .room_size = 6, .time_in_rooms = 8), BABY_ROWS(2),
         BABY_COLS(2));

// The maze's only object, in any room.
static void find_object(baby_builder* builder) {
  // the reference draws the column from the rows, and the row from the columns
  int column = baby_draw(builder, builder->rooms.rows);
  grid_point room = {column, baby_draw(builder, builder->rooms.columns)};
  if (!grid_room_exists(&builder->rooms, room)) {
    shoal_baby_draw_object(builder, RANDOM, RANDOM);
    shoal_baby_raise(builder, "the object's room does not exist; make num_rows equal num_cols");
  }
  grid_cell object = shoal_baby_add_object(builder, room, RANDOM, RANDOM);
  baby_place_agent(builder, baby_middle_room);
  baby_connect(builder);
  baby_instruct(builder, VERB_PICK_UP, baby_describe_type(object));
}
BABY_ENV(find_obj, BABY_LEVEL(find_object, .time_in_rooms = 20), BABY_ROOM_SIZE(5), BABY_ROWS(2),
         BABY_COLS(2));

//------------------------------------------- one room --------------------------------------------

static void lone_ball(baby_builder* builder) {
  grid_cell ball = shoal_baby_add_object(builder, baby_first_room, BALL, RANDOM);
  baby_place_agent(builder, baby_first_room);
  baby_instruct(builder, VERB_PICK_UP, baby_describe_type(ball));
}
BABY_ENV(one_room, BABY_LEVEL(lone_ball, BABY_ONE_ROOM), BABY_ROOM_SIZE(8));

// One of five objects, named by its type, its color or both.
static void among_distractors(baby_builder* builder) {
  enum { BY_TYPE, BY_COLOR, BY_BOTH, NUM_SELECTORS };
  grid_cell objects[5];
  shoal_baby_add_distractors(builder, baby_first_room, sizeof objects, UNIQUE_OBJECTS, objects);
  baby_place_agent(builder, baby_first_room);

  baby_description object = baby_describe(objects[baby_draw(builder, sizeof objects)]);
  int selector = baby_draw(builder, NUM_SELECTORS);
  if (selector == BY_TYPE) object.color = ANY_COLOR;
  if (selector == BY_COLOR) object.type = ANY_TYPE;
  baby_instruct(builder, VERB_PICK_UP, object);
  builder->task->instruction.strict = (uint8_t)builder->level->debug;
}
BABY_ENV(pickup_dist, BABY_LEVEL(among_distractors, .room_size = 7, BABY_ONE_ROOM),
         GRID_FLAG("debug", 0));

// Any action on one of the middle room's objects and doors.
static void any_action(baby_builder* builder) {
  enum { NUM_OBJECTS = 5, NUM_TARGETS = NUM_OBJECTS + GRID_NUM_DIRECTIONS };
  grid_cell targets[NUM_TARGETS];
  shoal_baby_add_distractors(builder, baby_middle_room, NUM_OBJECTS, UNIQUE_OBJECTS, targets);
  for (int i = NUM_OBJECTS; i < NUM_TARGETS; i++) {
    targets[i] = shoal_baby_add_door(builder, baby_middle_room, RANDOM, CLOSED_DOOR, RANDOM);
  }
  baby_place_agent(builder, baby_middle_room);

  grid_cell target = targets[baby_draw(builder, NUM_TARGETS)];
  int handling = grid_is_door(target) ? VERB_OPEN : VERB_PICK_UP;
  baby_instruct(builder, baby_draw_bool(builder) ? VERB_GO_TO : handling, baby_describe(target));
}
BABY_ENV(action_obj_door, BABY_LEVEL(any_action, .room_size = 7), BABY_ROWS(3), BABY_COLS(3));
