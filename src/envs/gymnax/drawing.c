#include "envs/gymnax/drawing.h"

#include <math.h>
#include <stddef.h>

// Returns the nearest boundary between pixels that lies in the frame, or 0 for NaN.
static int boundary(double place) {
  return place > FRAME_SIDE ? FRAME_SIDE : place > 0 ? (int)lround(place) : 0;
}

// Fills a rectangle, whose place and size are in pixels.
static void fill(uint8_t* rgb, double left, double top, double width, double height,
                 uint32_t colour) {
  int first = boundary(left);
  int end = boundary(left + width);
  for (int y = boundary(top), bottom = boundary(top + height); y < bottom; y++) {
    for (int x = first; x < end; x++) {
      uint8_t* pixel = rgb + ((size_t)y * FRAME_SIDE + x) * 3;
      pixel[0] = (uint8_t)(colour >> 16), pixel[1] = (uint8_t)(colour >> 8);
      pixel[2] = (uint8_t)colour;
    }
  }
}

void shoal_gymnax_clear(uint8_t* rgb) {
  fill(rgb, 0, 0, FRAME_SIDE, FRAME_SIDE, BLACK);
}

void shoal_gymnax_draw_cell(uint8_t* rgb, int32_t rows, int32_t columns, int32_t row,
                            int32_t column, uint32_t colour) {
  double pitch = (double)FRAME_SIDE / (rows > columns ? rows : columns);
  double side = fmax(pitch, 1);
  fill(rgb, FRAME_SIDE / 2.0 + (column + 0.5 - columns / 2.0) * pitch - side / 2,
       FRAME_SIDE / 2.0 + (row + 0.5 - rows / 2.0) * pitch - side / 2, side, side, colour);
}

void shoal_gymnax_draw_disc(uint8_t* rgb, float extent, const float* centre, float radius,
                            uint32_t colour) {
  double scale = FRAME_SIDE / 2.0 / extent;
  double x = FRAME_SIDE / 2.0 + centre[0] * scale;
  double y = FRAME_SIDE / 2.0 - centre[1] * scale;
  double reach = radius * scale;
  for (int row = boundary(y - reach), bottom = boundary(y + reach); row < bottom; row++) {
    double half = sqrt(fmax(reach * reach - (row + 0.5 - y) * (row + 0.5 - y), 0));
    fill(rgb, x - half, row, 2 * half, 1, colour);
  }
}

void shoal_gymnax_draw_bar(uint8_t* rgb, int32_t index, int32_t count, float value,
                           uint32_t colour) {
  double pitch = (double)FRAME_SIDE / count;
  double height = value * (FRAME_SIDE / 2.0);
  fill(rgb, (index + 0.1) * pitch, FRAME_SIDE / 2.0 - fmax(height, 0) - 1, 0.8 * pitch,
       fabs(height) + 2, colour);
}
