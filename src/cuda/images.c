#include "cuda/images.h"

#include <stdlib.h>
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

// A directive's number, and the character after it.
typedef struct directive {
  int number;
  char suffix;
} directive;

// Reads a directive from the PTX for an arch, which a cubin for that arch was assembled from.
static directive read_directive(const char* images, size_t size, uint32_t arch, const char* start) {
  size_t offset = 0;
  for (shoal_image image; next_image(images, size, &offset, &image);) {
    if (!image.header.is_ptx || image.header.arch != arch) continue;
    const char* found = memmem(image.code, image.header.size, start, strlen(start));
    if (!found) break;
    char text[8] = "";
    size_t left = (size_t)(image.code + image.header.size - found) - strlen(start);
    memcpy(text, found + strlen(start), left < sizeof text ? left : sizeof text - 1);
    char* end = NULL;
    int number = (int)strtol(text, &end, 10);
    return (directive){number, *end};
  }
  return (directive){0};
}

// PTX 8 came with CUDA 12, and PTX 9 with CUDA 13.
int shoal_images_cuda_version(const char* images, size_t size, const shoal_image* image) {
  int ptx_version = read_directive(images, size, image->header.arch, ".version ").number;
  return ptx_version ? ptx_version + 4 : 0;
}

// PTX runs on any later card. Machine code, and PTX for a family such as sm_100f, run on the later
// cards of one major version. Code for sm_90a and its kin, as Triton makes, runs on that card
// alone.
static bool runs_on(const char* images, size_t size, const shoal_image_header* header,
                    uint32_t card) {
  char suffix = read_directive(images, size, header->arch, ".target sm_").suffix;
  if (suffix == 'a') return header->arch == card;
  bool crosses_majors = header->is_ptx && suffix != 'f';
  return header->arch <= card && (crosses_majors || header->arch / 10 == card / 10);
}

shoal_status shoal_images_choose(const char* images, size_t size, int arch, shoal_image* chosen,
                                 shoal_error* error) {
  uint32_t card = (uint32_t)arch;
  uint32_t best = 0;
  size_t offset = 0;
  for (shoal_image image; next_image(images, size, &offset, &image);) {
    const shoal_image_header* header = &image.header;
    if (!runs_on(images, size, header, card)) continue;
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
