// A grid of equal square rooms that share their walls: the reference's RoomGrid.
//
// shoal_rooms_build puts up the walls, and draws a position for a door between each two neighboring
// rooms. Those cells stay walls until the layout, or shoal_rooms_connect, puts doors on them. A
// grid_rooms lives only during one reset, and is no part of the env's state.

#ifndef SHOAL_GRID_ROOMS_H_
#define SHOAL_GRID_ROOMS_H_

#include "grid/scene.h"

enum { GRID_MAX_ROOMS_IN_LINE = (GRID_MAX_SIDE - 1) / 2 };  // of the smallest size, 3

// The rooms of one grid. The functions below take a room as a grid_point: its column and its row.
typedef struct grid_rooms {
  grid_scene* scene;
  int size, columns, rows;  // `size` is a room's side in cells, with both walls
  // by row and column: each room's doorways to the east and south
  grid_packed_point doorways[GRID_MAX_ROOMS_IN_LINE][GRID_MAX_ROOMS_IN_LINE][2];
} grid_rooms;

// Returns the length in cells of `count` rooms in a line.
static inline int grid_rooms_span(int room_size, int count) {
  return (room_size - 1) * count + 1;
}

// Returns a room's cells, with its walls.
static inline grid_area grid_room_area(const grid_rooms* rooms, grid_point room) {
  int pitch = rooms->size - 1;
  return (grid_area){room.x * pitch, room.y * pitch, rooms->size, rooms->size};
}

static inline bool grid_room_exists(const grid_rooms* rooms, grid_point room) {
  return room.x >= 0 && room.x < rooms->columns && room.y >= 0 && room.y < rooms->rows;
}

// Fills the grid with rooms without doors, draws the doors' positions, and puts the agent in the
// middle room.
void shoal_rooms_build(grid_rooms* rooms, grid_scene* scene, int size);

// Returns the position of the door to the neighbor in a direction. That neighbor must exist.
grid_point shoal_rooms_doorway(const grid_rooms* rooms, grid_point room, int direction);

// Returns whether a room has a neighbor in a direction, and as yet no way into it.
bool shoal_rooms_can_add_door(const grid_rooms* rooms, grid_point room, int direction);

// Puts an object at a random free cell of a room, but not beside the agent.
void shoal_rooms_place(grid_rooms* rooms, grid_point room, int cell);

// Puts the agent at a random free cell of a room, facing an empty cell or a wall.
void shoal_rooms_place_agent(grid_rooms* rooms, grid_point room);

// Adds closed doors at random until all rooms are connected: the reference's connect_all. It adds
// none to the room `locked`, which must already have its door if it exists. `colors` is a set.
void shoal_rooms_connect(grid_rooms* rooms, grid_point locked, unsigned colors);

#endif  // SHOAL_GRID_ROOMS_H_
