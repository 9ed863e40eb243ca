// ALE's NTSC and PAL palettes, which map a screen's palette indices to RGB and to greyscale.

#ifndef SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_
#define SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_

#include "shoal/types.h"

enum { ATARI_RED, ATARI_GREEN, ATARI_BLUE, ATARI_GREY, ATARI_NUM_CHANNELS };

// One channel's level for each palette index.
typedef struct atari_channel {
  uint8_t levels[256];
  uint8_t even_levels[128];  // of the even indices; odd ones appear only under PAL colour loss
} atari_channel;

typedef struct atari_palette {
  atari_channel channels[ATARI_NUM_CHANNELS];
  uint8_t colours[256][4];    // the same, with the channels side by side
  atari_channel opencv_grey;  // of the RGB colours; ATARI_GREY is ALE's, which rounds otherwise
} atari_palette;

// Returns a colour's grey level as OpenCV's cvtColor does: BT.601's weights, in 15-bit fixed point.
static inline uint8_t opencv_grey(const uint8_t rgb[3]) {
  return (uint8_t)((9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + (1 << 14)) >> 15);
}

void shoal_palette_fill(atari_palette* palette, bool is_pal);

// Converts `count` palette indices, at least one, to three bytes of RGB each.
void shoal_palette_write_rgb(const atari_palette* palette, const uint8_t* indices, size_t count,
                             uint8_t* rgb);

#endif  // SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_
