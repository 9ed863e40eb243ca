// From the palette indices on a screen to colours and greys, as ALE has them.

#ifndef SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_
#define SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_

#include "shoal/types.h"

enum { ATARI_RED, ATARI_GREEN, ATARI_BLUE, ATARI_GREY, ATARI_NUM_CHANNELS };

typedef struct atari_channel {
  uint8_t levels[256];
  uint8_t even_levels[128];  // an index is odd only where PAL has lost its colour
} atari_channel;

typedef struct atari_palette {
  atari_channel channels[ATARI_NUM_CHANNELS];
  uint8_t colours[256][4];  // the same, with the channels side by side
} atari_palette;

void shoal_palette_fill(atari_palette* palette, bool is_pal);

// Writes three bytes for each of at least one pixel.
void shoal_palette_write_rgb(const atari_palette* palette, const uint8_t* indices, size_t count,
                             uint8_t* rgb);

#endif  // SHOAL_ENVS_ATARI_IMAGE_PALETTE_H_
