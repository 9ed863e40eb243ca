// The colours of both games' frames, as 0xRRGGBB.

#ifndef SHOAL_ENVS_CRAFTAX_PALETTE_H_
#define SHOAL_ENVS_CRAFTAX_PALETTE_H_

// clang-format off
enum {
  GREEN = 0x4c9a3c, DARK_GREEN = 0x1c5420, BLUE = 0x2c64c8, PALE_BLUE = 0x9ce4f4, GREY = 0x808080,
  BROWN = 0x8c5a2c, EARTH = 0xb09878, BLACK = 0x181818, RUST = 0xdca078, YELLOW = 0xe8d890,
  ORANGE = 0xf06414, RED = 0xd82828, WHITE = 0xf4f4f4, LIME = 0xa8f050, PURPLE = 0x6428a0,
  SLATE = 0x484858, MAROON = 0x702820, PINK = 0xf890c0, GOLD = 0xf8c820,
};
// clang-format on

#endif  // SHOAL_ENVS_CRAFTAX_PALETTE_H_
