// Drawing a frame of square tiles, each a plain background with a small shape on it.

#ifndef SHOAL_ENVS_CRAFTAX_TILES_H_
#define SHOAL_ENVS_CRAFTAX_TILES_H_

#include <stdbool.h>
#include <stdint.h>

enum { CRAFTAX_TILE = 16 };  // pixels along a tile's side

// clang-format off
typedef enum craftax_shape {
  CRAFTAX_NO_SHAPE, CRAFTAX_FULL, CRAFTAX_SQUARE, CRAFTAX_DISC, CRAFTAX_DOT, CRAFTAX_SPECKS,
  CRAFTAX_WAVES, CRAFTAX_TREE, CRAFTAX_SPROUT, CRAFTAX_FIGURE, CRAFTAX_ANIMAL, CRAFTAX_PICKAXE,
  CRAFTAX_SWORD, CRAFTAX_HEART,
  CRAFTAX_FACING,  // a mark on the left; those for right, up and down follow it
  CRAFTAX_NUM_SHAPES = CRAFTAX_FACING + 4
} craftax_shape;
// clang-format on

// A shape in a colour, which is 0xRRGGBB.
typedef struct craftax_sprite {
  craftax_shape shape;
  uint32_t colour;
} craftax_sprite;

// One tile of an RGB frame that is `frame_columns` tiles wide.
typedef struct craftax_tile {
  uint8_t* rgb;
  int frame_columns;
  int row;
  int column;
} craftax_tile;

// Draws a sprite over a tile, at a brightness from 0 to 1.
void shoal_craftax_draw_sprite(craftax_tile tile, craftax_sprite sprite, float brightness);

// Draws the player, with a mark for its direction unless it sleeps. That is an action from 1 to 4.
void shoal_craftax_draw_player(craftax_tile tile, int32_t direction, bool is_sleeping);

// Draws an icon with a white bar below it, for a fraction up to 1, unless there is nothing to show.
void shoal_craftax_draw_amount(craftax_tile tile, craftax_sprite icon, float fraction);

// Returns the brightness of the player's view.
static inline float craftax_brightness(float light_level, bool is_sleeping) {
  return is_sleeping ? 0.25F : 0.4F + 0.6F * light_level;
}

#endif  // SHOAL_ENVS_CRAFTAX_TILES_H_
