// Precomputed filter taps that resize a screen to exactly the bytes that OpenCV's resize gives.
//
// OpenCV has three methods, each with its own rounding, and picks one from the interpolation flag
// and the two sizes. A tap is one source pixel and its weight in an output pixel.

#ifndef SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_
#define SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_

#include "envs/atari/console/tia_tables.h"

enum {
  ATARI_MAX_SIDE = 1024,
  ATARI_MAX_TAPS = ATARI_MAX_HEIGHT + 3 * ATARI_MAX_SIDE,
  ATARI_GROUP = 8,  // output pixels that are computed in one SIMD vector
  ATARI_MAX_GROUP_TAPS = 5,
  ATARI_FIXED_ONE = 2048,  // the fixed-point weight 1.0 in ATARI_BILINEAR
};

typedef enum atari_resize_method {
  ATARI_BY_AREA,    // shrinking: weighted means in float32, horizontal and then vertical
  ATARI_BY_BLOCKS,  // shrinking by whole factors: integer sums
  ATARI_BILINEAR,   // in fixed point
} atari_resize_method;

// The taps along one axis. Those of output i start at index i * taps, in rising order of source.
// Unused ones have weight 0.
typedef struct atari_axis {
  int size;  // in output pixels
  int taps;  // for each output pixel
  uint8_t sources[ATARI_MAX_TAPS];
  float weights[ATARI_MAX_TAPS];
} atari_axis;

// The horizontal taps of ATARI_GROUP adjacent outputs, as byte shuffles. Each half of the group
// reads a 16-byte window of the row.
typedef struct atari_tap_group {
  atari_vec shuffles[ATARI_MAX_GROUP_TAPS];
  float weights[ATARI_MAX_GROUP_TAPS][ATARI_GROUP];
  int starts[2];  // the first column of each half's window
} atari_tap_group;

typedef struct atari_resize {
  atari_resize_method method;
  atari_axis horizontal;
  atari_axis vertical;
  int num_groups;  // 0 if bilinear, or if the horizontal taps do not fit the groups
  atari_tap_group groups[ATARI_WIDTH / ATARI_GROUP];
} atari_resize;

// Plans the resizing of a screen's first `rows`: INTER_AREA if `by_area`, or else INTER_LINEAR.
void shoal_resize_plan(atari_resize* resize, int rows, int height, int width, bool by_area);

#endif  // SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_
