// The levels whose instruction is "put next". Reference: the classes of minigrid's
// babyai/putnext.py, and MoveTwoAcross of its other.py.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"
#include "grid/objects.h"

enum { MOST_PER_ROOM = GRID_NUM_OBJECT_IDS / 2 };

static void put_next(baby_builder* builder, size_t clause, grid_cell moved, grid_cell fixed) {
  baby_set_put_next(builder, clause, baby_describe(moved), baby_describe(fixed));
}

static void local(baby_builder* builder) {
  int count = builder->level->num_objs;
  grid_cell objects[GRID_NUM_OBJECT_IDS];
  baby_place_agent(builder, baby_first_room);
  shoal_baby_add_distractors(builder, baby_first_room, count, UNIQUE_OBJECTS, objects);
  baby_require_reach(builder);

  grid_cell pair[2];
  shoal_baby_draw_pair(builder, objects, count, pair);
  put_next(builder, 0, pair[0], pair[1]);
}
BABY_ENV(put_next_local, BABY_LEVEL(local, BABY_ONE_ROOM, .num_walks = 2), BABY_ROOM_SIZE(8),
         GRID_NUMBER("num_objs", 8, 2, GRID_NUM_OBJECT_IDS));

//------------------------------------- two halves of a hall --------------------------------------

// Puts objects in two rooms, and then joins the rooms.
static void furnish_hall(baby_builder* builder, grid_cell* west, grid_cell* east) {
  int count = builder->level->objs_per_room;
  baby_place_agent(builder, baby_first_room);
  shoal_baby_add_distractors(builder, baby_first_room, count, UNIQUE_OBJECTS, west);
  shoal_baby_add_distractors(builder, baby_second_room, count, UNIQUE_OBJECTS, east);
  shoal_baby_remove_wall(builder, baby_first_room, EAST);
}

// One object, either way.
static void one_across(baby_builder* builder) {
  grid_cell west[MOST_PER_ROOM];
  grid_cell east[MOST_PER_ROOM];
  furnish_hall(builder, west, east);
  grid_cell western = west[baby_draw(builder, builder->level->objs_per_room)];
  grid_cell eastern = east[baby_draw(builder, builder->level->objs_per_room)];
  if (baby_draw_bool(builder)) {
    put_next(builder, 0, eastern, western);
  } else {
    put_next(builder, 0, western, eastern);
  }
  builder->starts_carrying = builder->level->start_carrying;
}
BABY_ENV(put_next, BABY_LEVEL(one_across, BABY_TWO_ROOMS, .time_in_rooms = 8),
         GRID_SIDE("room_size", 8, 4), GRID_NUMBER("objs_per_room", 4, 1, MOST_PER_ROOM),
         GRID_FLAG("start_carrying", 0));

// One object to the east, and then one to the west.
static void two_across(baby_builder* builder) {
  grid_cell west[MOST_PER_ROOM];
  grid_cell east[MOST_PER_ROOM];
  furnish_hall(builder, west, east);
  grid_cell western[2];
  grid_cell eastern[2];
  shoal_baby_draw_pair(builder, west, builder->level->objs_per_room, western);
  shoal_baby_draw_pair(builder, east, builder->level->objs_per_room, eastern);
  put_next(builder, 0, western[0], eastern[0]);
  put_next(builder, BABY_SECOND_PART, eastern[1], western[1]);
}
BABY_ENV(move_two_across, BABY_LEVEL(two_across, BABY_TWO_ROOMS, .time_in_rooms = 16),
         GRID_SIDE("room_size", 8, 4), GRID_NUMBER("objs_per_room", 4, 2, MOST_PER_ROOM));
