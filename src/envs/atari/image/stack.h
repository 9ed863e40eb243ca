// An agent's view of the screens: pooled, resized, and stacked with its last few.
//
// Few rows change from one step to the next, so only those are worked out again. That is exact, as
// the newest image is always the resized `pooled`, and painting notes every row that it alters.

#ifndef SHOAL_ENVS_ATARI_IMAGE_STACK_H_
#define SHOAL_ENVS_ATARI_IMAGE_STACK_H_

#include "envs/atari/image/pixels.h"

typedef struct atari_format {
  int rows;  // of the screen, from the top; 0 for all
  int height;
  int width;
  int depth;  // images in the stack; 0 if there is none
  bool is_grey;
  bool is_bilinear;
  bool has_channels_last;
  bool is_scaled;  // float32 from 0 to 1
} atari_format;

// The constant side.
typedef struct atari_lens {
  atari_format format;
  const atari_palette* palette;
  const atari_pixels* pixels;
  atari_resize resize;
} atari_lens;

typedef struct atari_stack_head {
  uint32_t newest;      // the images form a ring
  uint32_t holds_both;  // `pooled` is the brighter of the two screens, as they are
} atari_stack_head;

// One env's state, with a plane per channel in each image.
typedef struct atari_stack {
  atari_stack_head* head;
  uint8_t* pooled;  // at the screen's size
  uint8_t* images;
} atari_stack;

static inline size_t format_channels(const atari_format* format) {
  return format->is_grey ? 1 : 3;
}

static inline size_t format_image_bytes(const atari_format* format) {
  return format_channels(format) * (size_t)format->height * (size_t)format->width;
}

static inline size_t format_pooled_bytes(const atari_format* format) {
  return format_channels(format) * (size_t)format->rows * ATARI_WIDTH;
}

// Of the observation.
static inline size_t format_stack_bytes(const atari_format* format) {
  return (size_t)format->depth * format_image_bytes(format) *
         (format->is_scaled ? sizeof(float) : 1);
}

// Adds an image, or with no screens repeats the last. If the screens are the env's own two,
// `changed_rows` may say which rows have been altered since the last push.
void shoal_stack_push(const atari_lens* lens, atari_stack stack, atari_exposure exposure,
                      const uint8_t* changed_rows);

// Starts afresh from one screen. The older images are copies of it, or black.
void shoal_stack_restart(const atari_lens* lens, atari_stack stack, const uint8_t* screen,
                         bool pads_with_black);

// Writes the images, oldest first.
void shoal_stack_write(const atari_lens* lens, atari_stack stack, void* out);

#endif  // SHOAL_ENVS_ATARI_IMAGE_STACK_H_
