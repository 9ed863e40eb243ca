// The container format for GPU code in a compiled program, like a fat binary: a sequence of images,
// each a cubin or PTX for one compute capability. Exported programs hold this format, so it may
// change only along with the names of their targets.

#ifndef SHOAL_CUDA_IMAGES_H_
#define SHOAL_CUDA_IMAGES_H_

#include "shoal/types.h"

// The header of one image. The code follows it directly.
typedef struct shoal_image_header {
  uint32_t arch;          // the compute capability, such as 90
  uint32_t is_ptx;        // or else it is a cubin
  uint32_t shared_bytes;  // the dynamic shared memory that its kernels need, besides a launch's own
  uint32_t size;          // of the code, in bytes
  uint32_t crc;           // the CRC-32 of the code
} shoal_image_header;

typedef struct shoal_image {
  shoal_image_header header;
  const char* code;
} shoal_image;

// Checks that there is an image, that none is truncated, and that every checksum matches.
shoal_status shoal_images_check(const char* images, size_t size, shoal_error* error);

// Picks the best image for a card of compute capability `arch`: a cubin that it runs, or else PTX
// that its driver can compile.
shoal_status shoal_images_choose(const char* images, size_t size, int arch, shoal_image* chosen,
                                 shoal_error* error);

// Returns the major version of CUDA that `image`, one of `images`, was compiled with; 0 if unknown.
int shoal_images_cuda_version(const char* images, size_t size, const shoal_image* image);

#endif  // SHOAL_CUDA_IMAGES_H_
