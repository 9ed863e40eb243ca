// The loops over pixels, compiled once per instruction set. Each does only the rows that changed.

#ifndef SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_
#define SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_

#include "base/isa.h"
#include "envs/atari/image/palette.h"
#include "envs/atari/image/resize.h"

// What goes into one image: the brightest, in each pixel, of up to three things.
typedef struct atari_exposure {
  const uint8_t* screens[2];  // the same twice, if there is one
  bool keeps_old;             // the image as it was
} atari_exposure;

typedef struct atari_pixels {
  // Writes the levels of some rows of a screen.
  void (*convert)(const atari_channel* channel, const uint8_t* screen, int rows, uint8_t* plane);

  // Renews the `stale` rows of a plane, and sets `changed` to whether each row now differs.
  void (*expose)(const atari_channel* channel, atari_exposure exposure, const uint8_t* stale,
                 int rows, uint8_t* plane, uint8_t* changed);

  // Renews those rows of a resized plane that draw on `changed` ones.
  void (*resize)(const atari_resize* resize, const uint8_t* plane, const uint8_t* changed,
                 uint8_t* resized);
} atari_pixels;

SHOAL_DECLARE_VARIANTS(atari_pixels, shoal_pixels);

#endif  // SHOAL_ENVS_ATARI_IMAGE_PIXELS_H_
