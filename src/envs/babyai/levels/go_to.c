// The levels whose instruction is "go to". Reference: the classes of minigrid's babyai/goto.py.

#include "envs/babyai/clauses.h"
#include "envs/babyai/levels.h"
#include "grid/objects.h"

static void go_to_any(baby_builder* builder, const grid_cell* cells, int count) {
  baby_instruct(builder, VERB_GO_TO, baby_describe(cells[baby_draw(builder, count)]));
}

//------------------------------------------- one room --------------------------------------------

static void red_ball_among(baby_builder* builder, baby_variety variety) {
  baby_place_agent(builder, baby_first_room);
  grid_cell ball = shoal_baby_add_object(builder, baby_first_room, BALL, RED);
  shoal_baby_add_distractors(builder, baby_first_room, builder->level->num_dists, variety, NULL);
  baby_require_reach(builder);
  baby_instruct(builder, VERB_GO_TO, baby_describe(ball));
}

static void red_ball(baby_builder* builder) {
  red_ball_among(builder, ANY_OBJECTS);
}
BABY_ENV(go_to_red_ball, BABY_LEVEL(red_ball, BABY_ONE_ROOM), BABY_ROOM_SIZE(8),
         BABY_NUM_DISTS(7, 0));

static void red_ball_grey(baby_builder* builder) {
  red_ball_among(builder, GREY_OBJECTS);
}
BABY_ENV(go_to_red_ball_grey, BABY_LEVEL(red_ball_grey, BABY_ONE_ROOM), BABY_ROOM_SIZE(8),
         BABY_NUM_DISTS(7, 0));

// The room's only ball that is red or blue.
static void red_blue_ball(baby_builder* builder) {
  baby_place_agent(builder, baby_first_room);
  shoal_baby_add_distractors(builder, baby_first_room, builder->level->num_dists, ANY_OBJECTS,
                             NULL);
  if (builder->placed & (1U << grid_object_id(BALL + RED) | 1U << grid_object_id(BALL + BLUE))) {
    shoal_baby_reject(builder, "a distractor is a red or a blue ball");
  }
  int color = baby_draw_bool(builder) ? RED : BLUE;
  grid_cell ball = shoal_baby_add_object(builder, baby_first_room, BALL, color);
  baby_require_reach(builder);
  baby_instruct(builder, VERB_GO_TO, baby_describe(ball));
}
BABY_ENV(go_to_red_blue_ball, BABY_LEVEL(red_blue_ball, BABY_ONE_ROOM), BABY_ROOM_SIZE(8),
         BABY_NUM_DISTS(7, 0));

//------------------------------------- any number of rooms ---------------------------------------

static void open_all_doors(grid_scene* scene) {
  for (size_t i = 0; i < baby_area(scene); i++) {
    if (grid_kind(scene->cells[i]) == CLOSED_DOOR)
      scene->cells[i] = grid_toggled(scene->cells[i], EMPTY);
  }
}

// Any of the objects in a maze. GoToLocal and GoToObj are mazes of one room.
static void maze(baby_builder* builder) {
  grid_cell objects[BABY_MAX_OBJECTS];
  shoal_baby_furnish_maze(builder, builder->level->num_dists, objects);
  baby_require_reach(builder);
  go_to_any(builder, objects, builder->level->num_dists);
  if (builder->level->doors_open) open_all_doors(builder->scene);
}
BABY_ENV(go_to, BABY_LEVEL(maze), BABY_ROOMS(1), BABY_NUM_DISTS(18, 1), GRID_FLAG("doors_open", 0));
BABY_ENV(go_to_local, BABY_LEVEL(maze, BABY_ONE_ROOM), BABY_ROOM_SIZE(8), BABY_NUM_DISTS(8, 1));
BABY_ENV(go_to_obj, BABY_LEVEL(maze, BABY_ONE_ROOM, .num_dists = 1), BABY_ROOM_SIZE(8));

//--------------------------------- the middle room and its doors ---------------------------------

static void add_four_doors(baby_builder* builder, grid_cell* doors) {
  for (int i = 0; i < GRID_NUM_DIRECTIONS; i++) {
    doors[i] = shoal_baby_add_door(builder, baby_middle_room, RANDOM, RANDOM, RANDOM);
  }
}

static void door(baby_builder* builder) {
  grid_cell doors[GRID_NUM_DIRECTIONS];
  add_four_doors(builder, doors);
  baby_place_agent(builder, baby_middle_room);
  go_to_any(builder, doors, GRID_NUM_DIRECTIONS);
}
BABY_ENV(go_to_door, BABY_LEVEL(door, .room_size = 7), BABY_ROWS(3), BABY_COLS(3));

static void object_or_door(baby_builder* builder) {
  enum { NUM_OBJECTS = 8, NUM_TARGETS = NUM_OBJECTS + GRID_NUM_DIRECTIONS };
  grid_cell targets[NUM_TARGETS];
  baby_place_agent(builder, baby_middle_room);
  shoal_baby_add_distractors(builder, baby_middle_room, NUM_OBJECTS, ANY_OBJECTS, targets);
  add_four_doors(builder, targets + NUM_OBJECTS);
  baby_require_reach(builder);
  go_to_any(builder, targets, NUM_TARGETS);
}
BABY_ENV(go_to_obj_door, BABY_LEVEL(object_or_door, .room_size = 8), BABY_ROWS(3), BABY_COLS(3));
