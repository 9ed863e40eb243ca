// The pixel kernels: palette lookup, max-pooling and resizing. Compiled once per instruction set.
//
// A plane is one channel of an image. Max-pooling and resizing redo only the rows that changed.

#ifndef SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_
#define SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_

#include "base/isa.h"
#include "envs/atari/image/palette.h"
#include "envs/atari/image/resize.h"

// The frames to max-pool into one image.
typedef struct atari_frame_pair {
  const uint8_t* screens[2];  // palette indices; the same pointer twice for a single frame
  bool keeps_old;             // the previous pooled image is a third input to the maximum
} atari_frame_pair;

static inline atari_frame_pair single_frame(const uint8_t* screen) {
  return (atari_frame_pair){{screen, screen}};
}

typedef struct atari_pixel_kernels {
  // Converts the first `rows` of a screen to one channel's levels.
  void (*convert)(const atari_channel* channel, const uint8_t* screen, int rows, uint8_t* plane);

  // Max-pools the frames into the `stale` rows of a plane, and sets `changed` to whether each row
  // now differs.
  void (*max_pool)(const atari_channel* channel, atari_frame_pair frame_pair, const uint8_t* stale,
                   int rows, uint8_t* plane, uint8_t* changed);

  // Does the same in RGB, and then turns the result into OpenCV's grey. It ignores `keeps_old`.
  void (*max_pool_colours)(const atari_palette* palette, atari_frame_pair frame_pair,
                           const uint8_t* stale, int rows, uint8_t* plane, uint8_t* changed);

  // Recomputes the rows of a resized plane that depend on `changed` source rows.
  void (*resize)(const atari_resize* resize, const uint8_t* plane, const uint8_t* changed,
                 uint8_t* resized);
} atari_pixel_kernels;

SHOAL_DECLARE_VARIANTS(atari_pixel_kernels, shoal_pixels);

#endif  // SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_
