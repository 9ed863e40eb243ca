// The reference's encoding of a cell: three bytes, for its type, its color and a door's state.
//
// Observations and named state use it. It shows less than a grid_cell holds: a box's contents and
// the difference between a task's target and its look-alikes are lost.

#ifndef SHOAL_GRID_ENCODING_H_
#define SHOAL_GRID_ENCODING_H_

#include "grid/state.h"

enum { GRID_TYPE, GRID_COLOR, GRID_STATE, GRID_CHANNELS };  // the bytes of an encoding

enum {
  TYPE_UNSEEN,
  TYPE_EMPTY,
  TYPE_WALL,
  TYPE_FLOOR,
  TYPE_DOOR,
  TYPE_KEY,
  TYPE_BALL,
  TYPE_BOX,
  TYPE_GOAL,
  TYPE_LAVA,
  TYPE_AGENT,
};

enum { STATE_OPEN, STATE_CLOSED, STATE_LOCKED };

// The encoding of every value of a cell. The fourth byte is padding, so that one 32-bit store
// writes it. UNSEEN, and any byte that is no cell, is all zeros.
typedef uint8_t grid_encodings[UINT8_MAX + 1][GRID_CHANNELS + 1];

void shoal_grid_fill_encodings(grid_encodings encodings);

// Returns the plain cell with an encoding, such as an empty box, or UNSEEN if no cell has it.
grid_cell shoal_grid_decode(const uint8_t code[GRID_CHANNELS]);

#endif  // SHOAL_GRID_ENCODING_H_
