#include "cuda/images.h"

#include <string.h>

#include "base/crc.h"

// Reads the image at `*offset` and moves past it, or returns false if there is no whole one.
static bool next_image(const char* images, size_t size, size_t* offset, shoal_image* image) {
  if (size - *offset < sizeof image->header) return false;
  memcpy(&image->header, images + *offset, sizeof image->header);
  size_t start = *offset + sizeof image->header;
  if (size - start < image->header.size) return false;
  image->code = images + start;
  *offset = start + image->header.size;
  return true;
}

shoal_status shoal_images_check(const char* images, size_t size, shoal_error* error) {
  size_t offset = 0;
  bool is_whole = true;
  for (shoal_image image; next_image(images, size, &offset, &image);) {
    is_whole &= shoal_crc32(0, image.code, image.header.size) == image.header.crc;
  }
  if (is_whole && size && offset == size) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "this program's GPU code is damaged; trace it again");
}

shoal_status shoal_images_choose(const char* images, size_t size, int arch, shoal_image* chosen,
                                 shoal_error* error) {
  uint32_t card = (uint32_t)arch;
  uint32_t best = 0;
  size_t offset = 0;
  for (shoal_image image; next_image(images, size, &offset, &image);) {
    const shoal_image_header* header = &image.header;
    if (header->arch > card || (!header->is_ptx && header->arch / 10 != card / 10)) continue;
    uint32_t merit = header->is_ptx ? header->arch : header->arch + card;
    if (merit <= best) continue;
    best = merit;
    *chosen = image;
  }
  if (best) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "this program has no code for a card of compute capability %d.%d; trace it "
                    "again here, or with SHOAL_CUDA_ARCHS=%d",
                    arch / 10, arch % 10, arch);
}
