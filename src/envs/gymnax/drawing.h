// The few shapes from which the family's envs draw their frames: cells, discs and bars.
//
// Every frame is a square of one size, whatever the env's options. A shape may have any place and
// size, even NaN, and only what falls within the frame is drawn.

#ifndef SHOAL_ENVS_GYMNAX_DRAWING_H_
#define SHOAL_ENVS_GYMNAX_DRAWING_H_

#include <stdint.h>

enum { FRAME_SIDE = 160 };  // in pixels

// Colours, as 0xRRGGBB.
enum { BLACK = 0x101418, GREY = 0x606870, WHITE = 0xf0f0f0 };
enum { RED = 0xe04838, GREEN = 0x40b858, BLUE = 0x4088e8 };

void shoal_gymnax_clear(uint8_t* rgb);

// Fills one cell of a grid that is centred in the frame. It takes at least a pixel.
void shoal_gymnax_draw_cell(uint8_t* rgb, int32_t rows, int32_t columns, int32_t row,
                            int32_t column, uint32_t colour);

// Draws a disc in a plane that the frame shows from -extent to extent, with y upwards.
void shoal_gymnax_draw_disc(uint8_t* rgb, float extent, const float* centre, float radius,
                            uint32_t colour);

// Draws one of a chart's `count` bars, from the middle of the frame. A value of 1 reaches the top.
void shoal_gymnax_draw_bar(uint8_t* rgb, int32_t index, int32_t count, float value,
                           uint32_t colour);

#endif  // SHOAL_ENVS_GYMNAX_DRAWING_H_
