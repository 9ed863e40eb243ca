#include "envs/minatar/frame.h"

#include <string.h>

enum { MAX_CHANNELS = 10, LINE_BYTES = FRAME_SIDE * 3 };

// By the number of channels, the colour of each: even steps along Green's cubehelix (2011).
static const uint32_t palettes[MAX_CHANNELS + 1][MAX_CHANNELS] = {
    [4] = {0x153c4d, 0x53792e, 0xcf7e92, 0xc1caf3},
    [6] = {0x1a2341, 0x1b6144, 0x687a30, 0xc77a7c, 0xcda2e0, 0xc6e1f1},
    [7] = {0x1a1d3b, 0x15534b, 0x437730, 0xa1794a, 0xd383a9, 0xc6b4ed, 0xcbe7ef},
    [10] = {0x19122b, 0x17344b, 0x175b48, 0x3c7532, 0x7e7a35, 0xbb7966, 0xd485af, 0xcaa9e6,
            0xc1d2f3, 0xd5f0ee},
};

static uint32_t colour_of(canvas obs, int cell) {
  for (int channel = obs.channels - 1; channel >= 0; channel--) {
    if (obs.values[cell * obs.channels + channel] != 0) return palettes[obs.channels][channel];
  }
  return 0;
}

void shoal_minatar_paint(canvas obs, uint8_t* rgb) {
  for (int y = 0; y < SIDE; y++) {
    // paint the first line of a row of cells, and copy it to the others
    const uint8_t* line = rgb;
    for (int x = 0; x < SIDE; x++) {
      uint32_t colour = colour_of(obs, y * SIDE + x);
      for (int i = 0; i < CELL_PIXELS * 3; i++) *rgb++ = (uint8_t)(colour >> (16 - i % 3 * 8));
    }
    for (int i = 1; i < CELL_PIXELS; i++, rgb += LINE_BYTES) memcpy(rgb, line, LINE_BYTES);
  }
}
