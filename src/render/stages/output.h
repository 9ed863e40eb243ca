// Writing a strip's tiles into the caller's rows, which start at the top.

#ifndef SHOAL_RENDER_STAGES_OUTPUT_H_
#define SHOAL_RENDER_STAGES_OUTPUT_H_

#include "render/stages/context.h"

// Returns the index in the caller's array of one of a tile's pixels, or -1 if it lies outside.
INLINE ptrdiff_t pixel_of(const render_context* self, tile at, int lane) {
  int x = column_of(self, at) * TILE_WIDTH + lane % TILE_WIDTH;
  int y = (self->first_band + band_of(self, at)) * TILE_HEIGHT + lane / TILE_WIDTH;
  if (x >= self->desc.width || y >= self->desc.height) return -1;
  return (ptrdiff_t)(self->desc.height - 1 - y) * self->desc.width + x;
}

// Writes a tile that lies wholly within the frame.
INLINE void write_whole_tile(words colors, uint8_t* lower, uint8_t* upper) {
#if VECTOR_BYTES == 32
  __m128i order = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  __m256i bytes = _mm256_shuffle_epi8((__m256i)colors, _mm256_set_m128i(order, order));
  __m128i rows[2] = {_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)};
  EACH(i, 2) {
    uint8_t* row = i ? upper : lower;
    int32_t last = _mm_extract_epi32(rows[i], 2);
    _mm_storel_epi64((void*)row, rows[i]);
    memcpy(row + 8, &last, sizeof last);
  }
#else
  EACH(i, 3 * TILE_WIDTH) {
    lower[i] = (uint8_t)(colors[i / 3] >> i % 3 * 8);
    upper[i] = (uint8_t)(colors[TILE_WIDTH + i / 3] >> i % 3 * 8);
  }
#endif
}

STAGE void write_picture(const render_context* restrict self, tile_list tiles,
                         uint8_t* restrict rgb) {
  for (size_t i = 0; i < tiles.count; i++) {
    tile at = tiles.tiles[i];
    words colors = self->picture[at];
    ptrdiff_t last = pixel_of(self, at, WIDTH - 1);
    if (last >= 0) {
      uint8_t* upper = rgb + 3 * (last - (TILE_WIDTH - 1));
      write_whole_tile(colors, upper + 3 * (ptrdiff_t)self->desc.width, upper);
      continue;
    }
    for (int lane = 0; lane < WIDTH; lane++) {
      ptrdiff_t pixel = pixel_of(self, at, lane);
      for (int k = 0; pixel >= 0 && k < 3; k++)
        rgb[3 * pixel + k] = (uint8_t)(colors[lane] >> 8 * k);
    }
  }
}

#endif  // SHOAL_RENDER_STAGES_OUTPUT_H_
