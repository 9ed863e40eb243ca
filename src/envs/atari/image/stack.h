// Observation preprocessing: palette lookup, max-pooling, resizing and frame stacking.
//
// Games flicker their sprites, so an image is the pixelwise maximum of a step's last two frames, in
// greyscale or RGB. It is then resized, usually to 84 by 84, and pushed onto a ring buffer of the
// last few images. That stack is the observation.
//
// Few rows change from one step to the next, so only those are recomputed. The result is exact,
// because the newest image is always `pooled` resized, and the TIA flags every row that it alters.

#ifndef SHOAL_ENVS_ATARI_IMAGE_STACK_H_
#define SHOAL_ENVS_ATARI_IMAGE_STACK_H_

#include "envs/atari/image/pixels.h"

// The shape and type of a stacked observation.
typedef struct atari_obs_format {
  int rows;    // how many rows of the screen are used, from the top; 0 for all
  int height;  // after resizing, in pixels
  int width;
  int depth;  // images in the stack; 0 if there is none
  bool is_grey;
  bool is_bilinear;  // INTER_LINEAR instead of INTER_AREA
  bool has_channels_last;
  bool is_scaled;        // float32 from 0 to 1
  bool pools_in_colour;  // with `is_grey`: max-pool in RGB, and then take OpenCV's grey
  bool has_stack_last;   // with `is_grey`, unscaled: the stack is the last axis, not the first
} atari_obs_format;

// The constant part of preprocessing, shared by a pool's envs.
typedef struct atari_preprocessor {
  atari_obs_format format;
  const atari_palette* palette;
  const atari_pixel_kernels* pixels;
  atari_resize resize;
} atari_preprocessor;

typedef struct atari_stack_head {
  uint32_t newest;      // the newest image's slot in the ring buffer
  uint32_t holds_both;  // `pooled` is the maximum of the two pushed screens as they are now
} atari_stack_head;

// Pointers to one env's frame stack. Each image has one plane per channel.
typedef struct atari_stack {
  atari_stack_head* head;
  uint8_t* pooled;  // the newest image before resizing
  uint8_t* images;  // the ring buffer
} atari_stack;

static inline size_t format_channels(const atari_obs_format* format) {
  return format->is_grey ? 1 : 3;
}

static inline size_t format_image_bytes(const atari_obs_format* format) {
  return format_channels(format) * (size_t)format->height * (size_t)format->width;
}

static inline size_t format_pooled_bytes(const atari_obs_format* format) {
  return format_channels(format) * (size_t)format->rows * ATARI_WIDTH;
}

// Returns the size of the whole observation.
static inline size_t format_stack_bytes(const atari_obs_format* format) {
  return (size_t)format->depth * format_image_bytes(format) *
         (format->is_scaled ? sizeof(float) : 1);
}

// Pushes the max-pooled frames as a new image, or repeats the last image if they are NULL. If the
// frames are the same two screens in every push, `changed_rows` may flag the rows altered since the
// last push. Otherwise it must be NULL.
void shoal_stack_push(const atari_preprocessor* preprocessor, atari_stack stack,
                      atari_frame_pair frame_pair, const uint8_t* changed_rows);

// Resets the stack to the max-pooled frames' image. The older images are copies of it, or black.
void shoal_stack_restart(const atari_preprocessor* preprocessor, atari_stack stack,
                         atari_frame_pair frame_pair, bool pads_with_black);

// Writes the observation: the images, oldest first.
void shoal_stack_write(const atari_preprocessor* preprocessor, atari_stack stack, void* out);

#endif  // SHOAL_ENVS_ATARI_IMAGE_STACK_H_
