// Building a grid of rooms, and connecting them with doors.

#include "grid/rooms.h"

#include <stdlib.h>

enum { PLACING_RETRIES = 1000, CONNECTING_RETRIES = 5000 };  // the reference's

void shoal_rooms_build(grid_rooms* rooms, grid_scene* scene, int size) {
  // the table of doorways is large, so only the part in use is written
  rooms->scene = scene;
  rooms->size = size;
  rooms->columns = scene->width / (size - 1);
  rooms->rows = scene->height / (size - 1);
  for (int row = 0; row < rooms->rows; row++) {
    for (int column = 0; column < rooms->columns; column++) {
      grid_area area = grid_room_area(rooms, (grid_point){column, row});
      shoal_grid_wall_rect(scene, area);
      grid_area east = {area.x + size - 1, area.y + 1, 1, size - 2};
      grid_area south = {area.x + 1, area.y + size - 1, size - 2, 1};
      grid_packed_point* doorways = rooms->doorways[row][column];
      if (column + 1 < rooms->columns) {
        doorways[EAST] = grid_pack(shoal_grid_rand_point(scene, east));
      }
      if (row + 1 < rooms->rows) {
        doorways[SOUTH] = grid_pack(shoal_grid_rand_point(scene, south));
      }
    }
  }

  // a provisional position, as in the reference: shoal_rooms_place keeps objects away from it
  grid_area middle = grid_room_area(rooms, (grid_point){rooms->columns / 2, rooms->rows / 2});
  grid_put_agent(scene, (grid_point){middle.x + size / 2, middle.y + size / 2}, EAST);
}

grid_point shoal_rooms_doorway(const grid_rooms* rooms, grid_point room, int direction) {
  if (direction >= WEST) room = grid_ahead(room, direction);
  return grid_unpack(rooms->doorways[room.y][room.x][direction & 1]);
}

bool shoal_rooms_can_add_door(const grid_rooms* rooms, grid_point room, int direction) {
  return grid_room_exists(rooms, grid_ahead(room, direction)) &&
         grid_get(rooms->scene, shoal_rooms_doorway(rooms, room, direction)) == WALL;
}

static bool is_beside_agent(const grid_scene* scene, grid_point at) {
  return abs(at.x - scene->episode->agent.x) + abs(at.y - scene->episode->agent.y) < 2;
}

void shoal_rooms_place(grid_rooms* rooms, grid_point room, int cell) {
  grid_search search = {grid_room_area(rooms, room), PLACING_RETRIES, is_beside_agent};
  shoal_grid_place(rooms->scene, search, cell);
}

void shoal_rooms_place_agent(grid_rooms* rooms, grid_point room) {
  for (int tries = 0; shoal_grid_may_try(rooms->scene); tries++) {
    if (tries > PLACING_RETRIES) {
      rooms->scene->failure = "no cell was found where the agent faces no object";
      return;
    }
    shoal_grid_place_agent(rooms->scene,
                           (grid_search){grid_room_area(rooms, room), PLACING_RETRIES});
    grid_cell front = grid_get(rooms->scene, grid_front(rooms->scene));
    if (front == EMPTY || front == WALL) return;
  }
}

//------------------------------------------ connecting -------------------------------------------

// The connected components of the rooms. Rooms that can reach each other have the same label.
typedef struct room_groups {
  int count;  // of components
  uint16_t labels[GRID_MAX_ROOMS_IN_LINE * GRID_MAX_ROOMS_IN_LINE];
} room_groups;

// Merges the components of two rooms.
static void join(const grid_rooms* rooms, room_groups* groups, grid_point one, grid_point other) {
  uint16_t kept = groups->labels[one.y * rooms->columns + one.x];
  uint16_t lost = groups->labels[other.y * rooms->columns + other.x];
  groups->count -= kept != lost;
  for (int i = 0; i < rooms->columns * rooms->rows; i++) {
    groups->labels[i] = groups->labels[i] == lost ? kept : groups->labels[i];
  }
}

static void find_groups(const grid_rooms* rooms, room_groups* groups) {
  groups->count = rooms->columns * rooms->rows;
  for (int i = 0; i < groups->count; i++) groups->labels[i] = (uint16_t)i;
  for (int i = 0; i < rooms->columns * rooms->rows; i++) {
    grid_point room = {i % rooms->columns, i / rooms->columns};
    for (int direction = EAST; direction <= SOUTH; direction++) {
      grid_point next = grid_ahead(room, direction);
      if (grid_room_exists(rooms, next) && !shoal_rooms_can_add_door(rooms, room, direction))
        join(rooms, groups, room, next);
    }
  }
}

void shoal_rooms_connect(grid_rooms* rooms, grid_point locked, unsigned colors) {
  grid_scene* scene = rooms->scene;
  grid_packed_point avoided = grid_pack(locked);
  room_groups groups = {0};
  find_groups(rooms, &groups);
  for (int tries = 0; shoal_grid_may_try(scene); tries++) {
    if (tries > CONNECTING_RETRIES) {
      scene->failure = "no doors were found that connect all the rooms";
      return;
    }
    if (groups.count == 1) return;

    grid_point room = shoal_grid_rand_point(scene, (grid_area){0, 0, rooms->columns, rooms->rows});
    int direction = shoal_grid_rand_int(scene, 0, GRID_NUM_DIRECTIONS);
    grid_point next = grid_ahead(room, direction);
    if (!shoal_rooms_can_add_door(rooms, room, direction)) continue;
    if (grid_is_at(avoided, room) || grid_is_at(avoided, next)) continue;

    int color = shoal_grid_rand_color(scene, colors);
    grid_put(scene, shoal_rooms_doorway(rooms, room, direction), CLOSED_DOOR + color);
    join(rooms, &groups, room, next);
  }
}
