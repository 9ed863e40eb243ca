// The levels whose instruction is "open". Reference: the classes of minigrid's babyai/open.py.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"
#include "grid/objects.h"

// Lists a maze's doors room by room, down each column, and so each twice. Returns their count.
static int list_doors(const grid_rooms* rooms, grid_cell* doors) {
  int count = 0;
  for (int i = 0; i < rooms->columns * rooms->rows; i++) {
    grid_point room = {i / rooms->rows, i % rooms->rows};
    for (int direction = 0; direction < GRID_NUM_DIRECTIONS; direction++) {
      if (!grid_room_exists(rooms, grid_ahead(room, direction))) continue;
      grid_cell cell = grid_get(rooms->scene, shoal_rooms_doorway(rooms, room, direction));
      if (cell != WALL) doors[count++] = cell;
    }
  }
  return count;
}

static void maze(baby_builder* builder) {
  shoal_baby_furnish_maze(builder, 18, NULL);
  baby_require_reach(builder);
  grid_cell doors[GRID_MAX_ROOMS_IN_LINE * GRID_MAX_ROOMS_IN_LINE * GRID_NUM_DIRECTIONS];
  int count = list_doors(&builder->rooms, doors);
  if (count) {
    baby_instruct(builder, VERB_OPEN, baby_describe(doors[baby_draw(builder, count)]));
  } else {
    shoal_baby_raise(builder, "one room has no door to open; ask for more rooms");
  }
}
BABY_ENV(open_any, BABY_LEVEL(maze), BABY_ROOMS(1));

static void red_door(baby_builder* builder) {
  grid_cell door = shoal_baby_add_door(builder, baby_first_room, EAST, CLOSED_DOOR, RED);
  baby_place_agent(builder, baby_first_room);
  baby_instruct(builder, VERB_OPEN, baby_describe(door));
}
BABY_ENV(open_red_door, BABY_LEVEL(red_door, .room_size = 5, BABY_TWO_ROOMS), BABY_NO_OPTIONS);

//--------------------------------- the middle room and its doors ---------------------------------

enum { BY_COLOR, BY_LOCATION, NUM_SELECTORS };
static const char* const selectors[] = {"color", "loc", NULL};

// One of four doors, named by its color or its location.
static void one_door(baby_builder* builder) {
  int colors[GRID_NUM_DIRECTIONS];
  shoal_baby_draw_colors(builder, GRID_NUM_DIRECTIONS, colors);
  for (int direction = 0; direction < GRID_NUM_DIRECTIONS; direction++) {
    shoal_baby_add_door(builder, baby_middle_room, direction, CLOSED_DOOR, colors[direction]);
  }

  int selector = builder->level->select_by;
  if (selector == BABY_NONE) selector = baby_draw(builder, NUM_SELECTORS);
  baby_description door = {A_DOOR, (uint8_t)colors[EAST]};
  if (selector == BY_LOCATION) {
    door = (baby_description){A_DOOR, ANY_COLOR, (uint8_t)(ON_THE_LEFT + baby_draw(builder, 4))};
  }
  baby_place_agent(builder, baby_middle_room);
  baby_instruct(builder, VERB_OPEN, door);
  builder->task->instruction.strict = (uint8_t)builder->level->debug;
}
BABY_ENV(open_door, BABY_LEVEL(one_door), BABY_ROOMS(3), GRID_FLAG("debug", 0),
         BABY_WORD_OR_NONE("select_by", NAN, selectors));

// The door to the west, and then the one to the east.
static void two_doors(baby_builder* builder) {
  const baby_level* level = builder->level;
  int colors[2];
  shoal_baby_draw_colors(builder, 2, colors);
  if (level->first_color != BABY_NONE) colors[0] = level->first_color;
  if (level->second_color != BABY_NONE) colors[1] = level->second_color;
  grid_cell first = shoal_baby_add_door(builder, baby_middle_room, WEST, CLOSED_DOOR, colors[0]);
  grid_cell second = shoal_baby_add_door(builder, baby_middle_room, EAST, CLOSED_DOOR, colors[1]);
  baby_place_agent(builder, baby_middle_room);

  baby_instruct(builder, VERB_OPEN, baby_describe(first));
  baby_set_clause(builder, BABY_SECOND_PART, VERB_OPEN, baby_describe(second));
  builder->task->instruction.strict = (uint8_t)level->strict;  // the first clause alone
}
BABY_ENV(open_two_doors, BABY_LEVEL(two_doors, .room_size = 6, .time_in_rooms = 20), BABY_ROWS(2),
         BABY_COLS(3), BABY_WORD_OR_NONE("first_color", NAN, grid_color_names),
         BABY_WORD_OR_NONE("second_color", NAN, grid_color_names), GRID_FLAG("strict", 0));

// One door, or two in either order.
static void doors_in_order(baby_builder* builder) {
  enum { ONLY_ONE, THEN, AFTER, NUM_ORDERS };
  int count = builder->level->num_doors;
  int colors[GRID_NUM_DIRECTIONS];
  grid_cell doors[GRID_NUM_DIRECTIONS];
  shoal_baby_draw_colors(builder, count, colors);
  for (int i = 0; i < count; i++) {
    doors[i] = shoal_baby_add_door(builder, baby_middle_room, RANDOM, CLOSED_DOOR, colors[i]);
  }
  baby_place_agent(builder, baby_middle_room);

  grid_cell pair[2];
  shoal_baby_draw_pair(builder, doors, count, pair);
  int order = baby_draw(builder, NUM_ORDERS);
  baby_instruct(builder, VERB_OPEN, baby_describe(pair[0]));
  if (order != ONLY_ONE)
    baby_set_clause(builder, BABY_SECOND_PART, VERB_OPEN, baby_describe(pair[1]));
  builder->task->instruction.is_reversed = order == AFTER;
  builder->task->instruction.strict = builder->level->debug ? 1 | 1 << BABY_SECOND_PART : 0;
}
BABY_ENV(open_doors_order, BABY_LEVEL(doors_in_order, .room_size = 6, .time_in_rooms = 20),
         BABY_ROWS(2), BABY_COLS(2), GRID_NUMBER("num_doors", 2, 2, GRID_NUM_DIRECTIONS),
         GRID_FLAG("debug", 0));
