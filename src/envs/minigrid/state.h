// The state of one Minigrid env: a byte for each cell, and the episode's few numbers.

#ifndef SHOAL_ENVS_MINIGRID_STATE_H_
#define SHOAL_ENVS_MINIGRID_STATE_H_

#include <stdbool.h>
#include <stdint.h>

enum { GRID_MOST_SIDE = 64 };

// In the order of the observation's numbers.
enum { RED, GREEN, BLUE, PURPLE, YELLOW, GREY, GRID_NUM_COLORS };
enum { EAST, SOUTH, WEST, NORTH, GRID_NUM_DIRECTIONS };

// A kind plus a color. The top bit lets light through, and the next one the agent.
typedef uint8_t grid_cell;
enum {
  WALL = 0x00,  // zero, so that a mask turns what lies off the grid into wall
  CLOSED_DOOR = 0x08,
  LOCKED_DOOR = 0x10,
  KEY = 0x80,
  BALL = 0x88,
  BOX = 0x90,
  BOXED_KEY = 0x98,   // a grey box; the color is that of the key inside
  WANTED_KEY = 0xA0,  // looks and works like any key, but a mission can tell it from its twin
  EMPTY = 0xC0,
  OPEN_DOOR = 0xC8,
  GOAL = 0xD0,
  LAVA = 0xD8,
  UNSEEN = 0xFF,  // only in a view
};

static inline int grid_kind(grid_cell cell) {
  return cell & 0xF8;
}
static inline int grid_color(grid_cell cell) {
  return cell & 0x07;
}
static inline bool grid_is_clear(grid_cell cell) {
  return cell >= 0x80;
}
static inline bool grid_is_walkable(grid_cell cell) {
  return cell >= 0xC0;
}
static inline bool grid_is_portable(grid_cell cell) {
  return (cell & 0xC0) == 0x80;
}

typedef struct grid_point {
  int x, y;
} grid_point;

// A point as the state keeps it. It may lie off the grid.
typedef struct grid_spot {
  uint8_t x, y;
} grid_spot;

static inline grid_point grid_point_of(grid_spot spot) {
  return (grid_point){spot.x, spot.y};
}
static inline grid_spot grid_spot_of(grid_point at) {
  return (grid_spot){(uint8_t)at.x, (uint8_t)at.y};
}

static inline bool grid_is_at(grid_spot spot, grid_point at) {
  return spot.x == at.x && spot.y == at.y;
}

static inline grid_point grid_ahead(grid_point from, int direction) {
  static const grid_point steps[GRID_NUM_DIRECTIONS] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  return (grid_point){from.x + steps[direction & 3].x, from.y + steps[direction & 3].y};
}

typedef struct grid_episode {
  grid_spot agent;
  uint8_t direction;
  grid_cell carried;  // EMPTY for nothing
  uint16_t mission;   // its number among the layout's

  // What a layout's own rules look for: a thing, and up to two places.
  grid_cell wanted;
  grid_spot target;
  grid_spot other;

  uint8_t has_failed;  // to be generated
} grid_episode;

#endif  // SHOAL_ENVS_MINIGRID_STATE_H_
