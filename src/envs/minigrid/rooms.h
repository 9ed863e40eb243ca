// Equal square rooms in rows and columns, which share their walls: the reference's RoomGrid.

#ifndef SHOAL_ENVS_MINIGRID_ROOMS_H_
#define SHOAL_ENVS_MINIGRID_ROOMS_H_

#include "envs/minigrid/scene.h"

enum { GRID_MOST_ROOM_ROWS = 16, GRID_MOST_ROOM_COLUMNS = 3 };

// A room is named by a point: its column and its row.
typedef struct grid_rooms {
  grid_scene* scene;
  int size, columns, rows;
  grid_spot doorways[GRID_MOST_ROOM_ROWS][GRID_MOST_ROOM_COLUMNS][2];  // to the east and south
} grid_rooms;

// Returns the cells along one side of the grid.
static inline int grid_rooms_span(int room_size, int count) {
  return (room_size - 1) * count + 1;
}

// Fills the grid with shut rooms, and draws where their doors would be.
void shoal_rooms_build(grid_rooms* rooms, grid_scene* scene, int size);

// Returns the place for a door to the neighbor in that direction, which must exist.
grid_point shoal_rooms_doorway(const grid_rooms* rooms, grid_point room, int direction);

// Puts a thing in a room, away from the middle of the grid.
void shoal_rooms_place(grid_rooms* rooms, grid_point room, int cell);

// Puts the agent in a room, facing neither a thing nor a door.
void shoal_rooms_place_agent(grid_rooms* rooms, grid_point room);

// Adds doors at random until every room can be reached, but none to `locked`, which has its own.
void shoal_rooms_connect(grid_rooms* rooms, grid_point locked);

#endif  // SHOAL_ENVS_MINIGRID_ROOMS_H_
