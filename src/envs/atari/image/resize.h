// Plans for resizing a screen to the very bytes that OpenCV's resize gives.
//
// OpenCV has three ways, each with its own rounding, and picks one from the two sizes.

#ifndef SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_
#define SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_

#include "envs/atari/console/tia_tables.h"

enum {
  ATARI_MAX_SIDE = 1024,
  ATARI_MAX_TAPS = ATARI_MAX_HEIGHT + 3 * ATARI_MAX_SIDE,
  ATARI_GROUP = 8,  // output pixels that are worked out at once
  ATARI_MAX_GROUP_TAPS = 5,
  ATARI_FIXED_ONE = 2048,  // a whole weight in ATARI_BY_LINES
};

typedef enum atari_resizing {
  ATARI_BY_AREA,    // shrinking: weighted means in float32, across and then down
  ATARI_BY_BLOCKS,  // shrinking by whole factors: integer sums
  ATARI_BY_LINES,   // bilinear, in fixed point
} atari_resizing;

// Output i along an axis mixes the taps from i * taps on. They rise, and spare ones weigh nothing.
typedef struct atari_axis {
  int size;
  int taps;
  uint8_t sources[ATARI_MAX_TAPS];
  float weights[ATARI_MAX_TAPS];
} atari_axis;

// The taps of neighbouring outputs, for byte shuffles: each half draws on 16 bytes of the row.
typedef struct atari_group {
  atari_strip picks[ATARI_MAX_GROUP_TAPS];
  float weights[ATARI_MAX_GROUP_TAPS][ATARI_GROUP];
  int starts[2];
} atari_group;

typedef struct atari_resize {
  atari_resizing way;
  atari_axis across;
  atari_axis down;
  int num_groups;  // 0 if the taps across lie too far apart
  atari_group groups[ATARI_WIDTH / ATARI_GROUP];
} atari_resize;

// Plans INTER_AREA, or else INTER_LINEAR, from a screen's first `rows`.
void shoal_resize_plan(atari_resize* resize, int rows, int height, int width, bool by_area);

#endif  // SHOAL_ENVS_ATARI_IMAGE_RESIZE_H_
