// The frame that `render` gives: an observation in the colours of gymnax's visualiser.

#ifndef SHOAL_ENVS_MINATAR_FRAME_H_
#define SHOAL_ENVS_MINATAR_FRAME_H_

#include "envs/minatar/board.h"

enum { CELL_PIXELS = 16, FRAME_SIDE = SIDE * CELL_PIXELS };

// Paints each cell in the colour of the last channel that marks it, or else in black.
void shoal_minatar_paint(canvas obs, uint8_t* rgb);

#endif  // SHOAL_ENVS_MINATAR_FRAME_H_
