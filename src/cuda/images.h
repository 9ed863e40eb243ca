// GPU code as a compiled program carries it: an image for each kind of card, one after another.
// Exported programs hold this form, so it may change only along with their targets' names.

#ifndef SHOAL_CUDA_IMAGES_H_
#define SHOAL_CUDA_IMAGES_H_

#include "shoal/types.h"

// The code follows it.
typedef struct shoal_image_header {
  uint32_t arch;
  uint32_t is_ptx;
  uint32_t shared_bytes;  // that its kernels need, besides what a launch asks for
  uint32_t size;
  uint32_t crc;
} shoal_image_header;

typedef struct shoal_image {
  shoal_image_header header;
  const char* code;
} shoal_image;

// Checks that the images are whole.
shoal_status shoal_images_check(const char* images, size_t size, shoal_error* error);

// Picks the machine code that a card runs, or else PTX that its driver can compile.
shoal_status shoal_images_choose(const char* images, size_t size, int arch, shoal_image* chosen,
                                 shoal_error* error);

// Returns the major version of CUDA that one of the images was compiled with, or 0 if unknown.
int shoal_images_cuda_version(const char* images, size_t size, const shoal_image* image);

#endif  // SHOAL_CUDA_IMAGES_H_
