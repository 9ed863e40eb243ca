// Places on a map, and steps between them, for both games.

#ifndef SHOAL_ENVS_CRAFTAX_POINTS_H_
#define SHOAL_ENVS_CRAFTAX_POINTS_H_

#include <stdbool.h>
#include <stdint.h>

// A place, which may be off the map, or a step from one to another.
typedef struct craftax_point {
  int32_t row;
  int32_t column;
} craftax_point;

static inline craftax_point add_points(craftax_point a, craftax_point b) {
  return (craftax_point){a.row + b.row, a.column + b.column};
}

static inline craftax_point subtract_points(craftax_point a, craftax_point b) {
  return (craftax_point){a.row - b.row, a.column - b.column};
}

static inline bool is_same_point(craftax_point a, craftax_point b) {
  return a.row == b.row && a.column == b.column;
}

static inline int32_t magnitude(int32_t x) {
  return x < 0 ? -x : x;
}

static inline int32_t sign(int32_t x) {
  return (x > 0) - (x < 0);
}

// Returns whether a place is on a square map.
static inline bool is_within(craftax_point at, uint32_t size) {
  return (uint32_t)at.row < size && (uint32_t)at.column < size;
}

// Returns whether a gap is as long on one axis as on the other.
static inline bool is_diagonal(craftax_point gap) {
  return magnitude(gap.row) == magnitude(gap.column);
}

// Returns a step that closes a gap along its longer axis, or along the row if `is_sideways`.
static inline craftax_point step_across(craftax_point gap, bool is_sideways) {
  if (is_sideways || magnitude(gap.column) > magnitude(gap.row)) {
    return (craftax_point){0, sign(gap.column)};
  }
  return (craftax_point){sign(gap.row), 0};
}

// Returns the Manhattan distance.
static inline int32_t steps_between(craftax_point a, craftax_point b) {
  return magnitude(a.row - b.row) + magnitude(a.column - b.column);
}

// Returns the step that an action takes. Actions 1 to 4 go left, right, up and down.
static inline craftax_point step_of(int32_t action) {
  return (craftax_point){(action == 4) - (action == 3), (action == 2) - (action == 1)};
}

#endif  // SHOAL_ENVS_CRAFTAX_POINTS_H_
