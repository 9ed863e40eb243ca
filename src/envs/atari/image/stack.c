#include "envs/atari/image/stack.h"

static uint8_t* image_at(const atari_obs_format* format, atari_stack stack, uint32_t slot) {
  return stack.images + slot % (uint32_t)format->depth * format_image_bytes(format);
}

// Recomputes the `stale` rows of the pooled screen, and from them the newest image. NULL means
// every row.
static void update_newest(const atari_preprocessor* preprocessor, atari_stack stack,
                          atari_frame_pair frame_pair, const uint8_t* stale) {
  const atari_obs_format* format = &preprocessor->format;
  uint8_t every_row[ATARI_MAX_HEIGHT];
  if (!stale) stale = memset(every_row, 1, sizeof every_row);

  uint8_t* plane = stack.pooled;
  uint8_t* resized = image_at(format, stack, stack.head->newest);
  for (size_t i = 0; i < format_channels(format); i++) {
    const atari_channel* channel =
        &preprocessor->palette->channels[format->is_grey ? ATARI_GREY : i];
    uint8_t changed[ATARI_MAX_HEIGHT];
    if (format->pools_in_colour) {
      preprocessor->pixels->max_pool_colours(preprocessor->palette, frame_pair, stale, format->rows,
                                             plane, changed);
    } else {
      preprocessor->pixels->max_pool(channel, frame_pair, stale, format->rows, plane, changed);
    }
    preprocessor->pixels->resize(&preprocessor->resize, plane, changed, resized);
    plane += (size_t)format->rows * ATARI_WIDTH;
    resized += (size_t)format->height * (size_t)format->width;
  }
}

void shoal_stack_push(const atari_preprocessor* preprocessor, atari_stack stack,
                      atari_frame_pair frame_pair, const uint8_t* changed_rows) {
  const atari_obs_format* format = &preprocessor->format;
  const uint8_t* last = image_at(format, stack, stack.head->newest);
  stack.head->newest = (stack.head->newest + 1) % (uint32_t)format->depth;
  uint8_t* next = image_at(format, stack, stack.head->newest);
  if (next != last) memcpy(next, last, format_image_bytes(format));

  if (frame_pair.screens[0])
    update_newest(preprocessor, stack, frame_pair, stack.head->holds_both ? changed_rows : NULL);
  stack.head->holds_both = changed_rows != NULL;
}

void shoal_stack_restart(const atari_preprocessor* preprocessor, atari_stack stack,
                         atari_frame_pair frame_pair, bool pads_with_black) {
  const atari_obs_format* format = &preprocessor->format;
  size_t bytes = format_image_bytes(format);
  *stack.head = (atari_stack_head){0};
  memset(stack.pooled, 0, format_pooled_bytes(format));
  memset(stack.images, 0, (size_t)format->depth * bytes);
  update_newest(preprocessor, stack, frame_pair, NULL);
  for (uint32_t slot = 1; !pads_with_black && slot < (uint32_t)format->depth; slot++) {
    memcpy(image_at(format, stack, slot), stack.images, bytes);
  }
}

// Copies one planar image to the observation, scaled and interleaved as the format asks.
static void write_image(const atari_obs_format* format, const uint8_t* restrict image,
                        void* restrict out) {
  size_t bytes = format_image_bytes(format);
  size_t channels = format->has_channels_last ? format_channels(format) : 1;
  size_t area = bytes / channels;
  if (format->is_scaled) {
    for (size_t channel = 0; channel < channels; channel++, image += area) {
      for (size_t i = 0; i < area; i++)
        ((float*)out)[i * channels + channel] = (float)image[i] / 255;
    }
  } else if (channels == 3) {
    for (size_t i = 0; i < area; i++) {
      for (size_t channel = 0; channel < 3; channel++)
        ((uint8_t*)out)[3 * i + channel] = image[channel * area + i];
    }
  } else {
    memcpy(out, image, bytes);
  }
}

// Writes grey images as the channels of one, oldest first.
static void interleave(const atari_obs_format* format, atari_stack stack, uint8_t* restrict out) {
  size_t area = format_image_bytes(format);
  uint32_t depth = (uint32_t)format->depth;
  uint32_t oldest = stack.head->newest + 1;
  if (depth == 4) {  // the usual stack, in a loop that vectorises
    const uint8_t* images[4];
    for (uint32_t age = 0; age < 4; age++) images[age] = image_at(format, stack, oldest + age);
    for (size_t i = 0; i < area; i++) {
      for (size_t age = 0; age < 4; age++) out[4 * i + age] = images[age][i];
    }
    return;
  }
  for (uint32_t age = 0; age < depth; age++) {
    const uint8_t* image = image_at(format, stack, oldest + age);
    for (size_t i = 0; i < area; i++) out[i * depth + age] = image[i];
  }
}

void shoal_stack_write(const atari_preprocessor* preprocessor, atari_stack stack, void* out) {
  const atari_obs_format* format = &preprocessor->format;
  if (format->has_stack_last && format->depth > 1) {
    interleave(format, stack, out);
    return;
  }
  size_t bytes = format_stack_bytes(format) / (size_t)format->depth;
  for (uint32_t age = 0; age < (uint32_t)format->depth; age++) {
    write_image(format, image_at(format, stack, stack.head->newest + 1 + age),
                (uint8_t*)out + age * bytes);
  }
}
