// The state of one Minigrid env: a byte for each cell of the grid, and a grid_episode.
//
// x runs east and y runs south, from the top left corner. Snapshots store these bytes, so the
// values here must not change.

#ifndef SHOAL_GRID_STATE_H_
#define SHOAL_GRID_STATE_H_

#include <stdbool.h>
#include <stdint.h>

enum { GRID_MAX_SIDE = 64 };  // the largest width or height of a grid, in cells
enum { GRID_MAX_AREA = GRID_MAX_SIDE * GRID_MAX_SIDE };

// Colors and directions, numbered as in the observation.
enum { RED, GREEN, BLUE, PURPLE, YELLOW, GREY, GRID_NUM_COLORS };
enum { EAST, SOUTH, WEST, NORTH, GRID_NUM_DIRECTIONS };

// One cell: a kind, from the enum below, plus a color in the low three bits. Bit 7 is set if the
// agent can see through the cell, and bit 6 if it can also walk onto it. A wall's low bits
// are its color XOR grey, and a goal's its color XOR green, so that WALL and GOAL are the usual
// ones.
typedef uint8_t grid_cell;
enum {
  WALL = 0x00,  // zero, so that a mask turns what lies off the grid into wall
  CLOSED_DOOR = 0x08,
  LOCKED_DOOR = 0x10,
  KEY = 0x80,
  BALL = 0x88,
  BOX = 0x90,
  BOXED_KEY = 0x98,      // a grey box; the color is that of the key inside
  WANTED_KEY = 0xA0,     // acts as a key, but KeyCorridor can tell it from the door's own key
  UNWANTED_BALL = 0xA8,  // these two look like the task's target; only setting the grid makes them
  UNWANTED_BOX = 0xB0,
  FULL_BOX = 0xB8,  // a box whose contents the layout keeps, and takes out when it is toggled
  EMPTY = 0xC0,
  OPEN_DOOR = 0xC8,
  GOAL = 0xD0,
  LAVA = 0xD8,
  FLOOR = 0xE0,
  UNSEEN = 0xFF,  // a hidden cell of a view; never in a finished grid
};

static inline int grid_kind(grid_cell cell) {
  return cell & 0xF8;
}
static inline int grid_color(grid_cell cell) {
  return cell & 0x07;
}
static inline bool grid_is_transparent(grid_cell cell) {
  return cell >= 0x80;
}
static inline bool grid_is_walkable(grid_cell cell) {
  return cell >= 0xC0;
}
static inline bool grid_is_door(grid_cell cell) {
  int kind = grid_kind(cell);
  return (kind == OPEN_DOOR || kind == CLOSED_DOOR || kind == LOCKED_DOOR) &&
         grid_color(cell) < GRID_NUM_COLORS;
}
static inline bool grid_can_pick_up(grid_cell cell) {
  return (cell & 0xC0) == 0x80;
}

typedef struct grid_point {
  int x, y;
} grid_point;

// A point in two bytes, as the state stores it. It may lie off the grid.
typedef struct grid_packed_point {
  uint8_t x, y;
} grid_packed_point;

static inline grid_point grid_unpack(grid_packed_point packed) {
  return (grid_point){packed.x, packed.y};
}
static inline grid_packed_point grid_pack(grid_point at) {
  return (grid_packed_point){(uint8_t)at.x, (uint8_t)at.y};
}

static inline bool grid_is_at(grid_packed_point packed, grid_point at) {
  return packed.x == at.x && packed.y == at.y;
}

// Returns the adjacent point in a direction, which is taken modulo 4.
static inline grid_point grid_ahead(grid_point from, int direction) {
  static const grid_point steps[GRID_NUM_DIRECTIONS] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  return (grid_point){from.x + steps[direction & 3].x, from.y + steps[direction & 3].y};
}

// The state of an env outside its grid. Snapshots store the members' names.
typedef struct grid_episode {
  grid_packed_point agent;
  uint8_t direction;
  grid_cell carried;  // EMPTY for nothing
  uint16_t mission;   // the index of the mission's text, among those of the layout

  // What a layout's success test refers to: an object, and up to two positions.
  grid_cell wanted;
  grid_packed_point target;
  grid_packed_point other;

  uint8_t has_failed;  // the last reset could not generate a grid
} grid_episode;

#endif  // SHOAL_GRID_STATE_H_
