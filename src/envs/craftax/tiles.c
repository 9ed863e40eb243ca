#include "envs/craftax/tiles.h"

#include <math.h>

#include "envs/craftax/palette.h"

enum { DOT_PIXELS = CRAFTAX_TILE / 8, BAR_PIXELS = 2 };

// Each shape is 8 by 8 dots: a byte for each row from the top, whose highest bit is on the left.
static const uint64_t shapes[CRAFTAX_NUM_SHAPES] = {
    [CRAFTAX_FULL] = 0xffffffffffffffff,       [CRAFTAX_SQUARE] = 0x007e7e7e7e7e7e00,
    [CRAFTAX_DISC] = 0x003c7e7e7e7e3c00,       [CRAFTAX_DOT] = 0x0000001818000000,
    [CRAFTAX_SPECKS] = 0x0060660600181800,     [CRAFTAX_WAVES] = 0x0030480000060900,
    [CRAFTAX_TREE] = 0x183c3c7e7eff1818,       [CRAFTAX_SPROUT] = 0x0000663c18181800,
    [CRAFTAX_FIGURE] = 0x18187e5a18242400,     [CRAFTAX_ANIMAL] = 0x0006077e7e424200,
    [CRAFTAX_PICKAXE] = 0x003c5a1818181800,    [CRAFTAX_SWORD] = 0x181818187e181800,
    [CRAFTAX_HEART] = 0x00667e7e3c180000,      [CRAFTAX_FACING] = 0x0000808080800000,
    [CRAFTAX_FACING + 1] = 0x0000010101010000, [CRAFTAX_FACING + 2] = 0x3c00000000000000,
    [CRAFTAX_FACING + 3] = 0x000000000000003c,
};

static void set_pixel(craftax_tile tile, int y, int x, const uint8_t colour[3]) {
  int frame_row = tile.row * CRAFTAX_TILE + y;
  int pixel = (frame_row * tile.frame_columns + tile.column) * CRAFTAX_TILE + x;
  for (int i = 0; i < 3; i++) tile.rgb[pixel * 3 + i] = colour[i];
}

// Returns a number within 0 to 1, even for NaN.
static float within_unit(float x) {
  return fminf(fmaxf(x, 0), 1);
}

void shoal_craftax_draw_sprite(craftax_tile tile, craftax_sprite sprite, float brightness) {
  uint8_t colour[3];
  for (int i = 0; i < 3; i++) {
    colour[i] = (uint8_t)((float)(sprite.colour >> (16 - 8 * i) & 0xff) * within_unit(brightness));
  }
  for (int y = 0; y < CRAFTAX_TILE; y++) {
    for (int x = 0; x < CRAFTAX_TILE; x++) {
      int dot = y / DOT_PIXELS * 8 + x / DOT_PIXELS;
      if (shapes[sprite.shape] >> (63 - dot) & 1) set_pixel(tile, y, x, colour);
    }
  }
}

void shoal_craftax_draw_player(craftax_tile tile, int32_t direction, bool is_sleeping) {
  shoal_craftax_draw_sprite(tile, (craftax_sprite){CRAFTAX_FIGURE, PURPLE}, 1);
  craftax_shape mark = CRAFTAX_FACING + ((uint32_t)direction - 1) % 4;
  if (!is_sleeping) shoal_craftax_draw_sprite(tile, (craftax_sprite){mark, WHITE}, 1);
}

void shoal_craftax_draw_amount(craftax_tile tile, craftax_sprite icon, float fraction) {
  if (!(fraction > 0)) return;
  shoal_craftax_draw_sprite(tile, icon, 1);
  const uint8_t white[] = {255, 255, 255};
  int length = (int)(within_unit(fraction) * CRAFTAX_TILE + 0.5F);
  for (int y = CRAFTAX_TILE - BAR_PIXELS; y < CRAFTAX_TILE; y++) {
    for (int x = 0; x < length; x++) set_pixel(tile, y, x, white);
  }
}
