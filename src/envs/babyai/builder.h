// What a level's `generate` builds with: the reference's RoomGrid and RoomGridLevel.
//
// `generate` gets rooms without doors. It adds doors, objects and the agent, and then the
// instruction's clauses. The functions make the reference's draws in its order. As in grid/scene.h,
// they do nothing once an attempt has failed, so `generate` need not check for that.

#ifndef SHOAL_ENVS_BABYAI_BUILDER_H_
#define SHOAL_ENVS_BABYAI_BUILDER_H_

#include "envs/babyai/level.h"

// As a direction, a kind, a color or a coordinate of a room: one that is drawn at random.
enum { RANDOM = BABY_NONE };

// A room is its column and its row.
static const grid_point baby_any_room = {RANDOM, RANDOM};
static const grid_point baby_first_room = {0, 0};
static const grid_point baby_second_room = {1, 0};
static const grid_point baby_middle_room = {1, 1};  // of three by three

// One attempt at an episode.
typedef struct baby_builder {
  const baby_level* level;
  grid_scene* scene;
  baby_task* task;

  uint32_t placed;         // the objects so far, with a bit for each grid_object_id
  grid_point locked_room;  // the one that baby_connect avoids, or baby_any_room for none
  bool starts_carrying;    // the agent gets the first description's object
  bool has_raised;         // the failure is one after which the reference does not start over

  grid_rooms rooms;
} baby_builder;

// The plan's `generate`: makes attempts until one is accepted.
void shoal_baby_generate(grid_scene* scene);

// Ends an attempt, so that the next starts.
void shoal_baby_reject(baby_builder* builder, const char* reason);

// Ends an attempt and fails the reset, where the reference raises.
void shoal_baby_raise(baby_builder* builder, const char* reason);

//----------------------------------------- random draws ------------------------------------------

// Returns an integer in [0, count).
static inline int baby_draw(baby_builder* builder, int count) {
  return shoal_grid_rand_int(builder->scene, 0, count);
}

static inline bool baby_draw_bool(baby_builder* builder) {
  return baby_draw(builder, 2) == 0;
}

// Returns a room, with each RANDOM coordinate drawn.
grid_point shoal_baby_draw_room(baby_builder* builder, grid_point room);

// Returns a key, a ball or a box, with the kind and the color drawn if they are RANDOM.
grid_cell shoal_baby_draw_object(baby_builder* builder, int kind, int color);

// Writes `count` different colors.
void shoal_baby_draw_colors(baby_builder* builder, int count, int* colors);

// Writes two different cells of a list of `count`.
void shoal_baby_draw_pair(baby_builder* builder, const grid_cell* cells, int count,
                          grid_cell pair[2]);

//------------------------------------------ furnishing -------------------------------------------

// Adds a door to a room's neighbor, and returns it. `kind` is CLOSED_DOOR or LOCKED_DOOR. It, the
// direction and the color may be RANDOM.
grid_cell shoal_baby_add_door(baby_builder* builder, grid_point room, int direction, int kind,
                              int color);

// Removes the whole wall between a room and its neighbor to the east or the south.
void shoal_baby_remove_wall(baby_builder* builder, grid_point room, int direction);

// Adds a key, a ball or a box, and returns it. The kind and the color may be RANDOM.
grid_cell shoal_baby_add_object(baby_builder* builder, grid_point room, int kind, int color);

// Which distractors there may be: any, only those that are not yet there, or any but painted grey.
typedef enum baby_variety { ANY_OBJECTS, UNIQUE_OBJECTS, GREY_OBJECTS } baby_variety;

// Adds random objects, and lists them in `added` unless that is NULL.
void shoal_baby_add_distractors(baby_builder* builder, grid_point room, int count,
                                baby_variety variety, grid_cell* added);

// Places the agent, connects the rooms, and then adds distractors to any of them.
void shoal_baby_furnish_maze(baby_builder* builder, int count, grid_cell* added);

static inline bool baby_is_locked_room(const baby_builder* builder, grid_point room) {
  return room.x == builder->locked_room.x && room.y == builder->locked_room.y;
}

// Locks a room behind a door, puts the key in another room, and returns the door.
grid_cell shoal_baby_lock_room(baby_builder* builder, grid_point room, int direction);

// Adds doors of any color until all rooms are connected.
static inline void baby_connect(baby_builder* builder) {
  shoal_rooms_connect(&builder->rooms, builder->locked_room, GRID_ALL_COLORS);
}

static inline void baby_place_agent(baby_builder* builder, grid_point room) {
  shoal_rooms_place_agent(&builder->rooms, shoal_baby_draw_room(builder, room));
}

// Puts the agent in any room but the locked one.
void shoal_baby_place_agent_outside_lock(baby_builder* builder);

// Returns whether the agent can get to every object and door without moving an object. Doors do not
// stop it, even locked ones.
bool shoal_baby_can_reach_all(const baby_builder* builder);

// Rejects the attempt unless it can.
static inline void baby_require_reach(baby_builder* builder) {
  if (!shoal_baby_can_reach_all(builder)) shoal_baby_reject(builder, "an object is out of reach");
}

#endif  // SHOAL_ENVS_BABYAI_BUILDER_H_
