#include "cuda/images.h"

#include <stdlib.h>
#include <string.h>

#include "base/crc.h"

// Reads the image at `*offset` and moves past it, or returns false if no complete image is left.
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
  bool is_intact = true;
  for (shoal_image image; next_image(images, size, &offset, &image);) {
    is_intact &= shoal_crc32(0, image.code, image.header.size) == image.header.crc;
  }
  if (is_intact && size && offset == size) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "this program's GPU code is damaged; trace it again");
}

// The number in a PTX directive and the character after it, such as 90 and 'a' in ".target sm_90a".
typedef struct directive {
  int number;
  char suffix;
} directive;

// Reads the directive that begins with `start` from the PTX image for `arch`; zeros if there is
// none. It holds for that arch's cubin too, which was assembled from the PTX.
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

// The version follows from the PTX's: PTX 8 came with CUDA 12, and PTX 9 with CUDA 13.
int shoal_images_cuda_version(const char* images, size_t size, const shoal_image* image) {
  int ptx_version = read_directive(images, size, image->header.arch, ".version ").number;
  return ptx_version ? ptx_version + 4 : 0;
}

// Returns whether an image runs on a card of the given compute capability. PTX runs on any later
// card. A cubin, and PTX for a family such as sm_100f, run on the later cards of one major version.
// Architecture-specific code such as sm_90a, which Triton makes, runs on that architecture alone.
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
    // any cubin beats any PTX, and then the newest arch wins
    uint32_t score = header->is_ptx ? header->arch : header->arch + card;
    if (score <= best) continue;
    best = score;
    *chosen = image;
  }
  if (best) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "this program has no code for a card of compute capability %d.%d; trace it "
                    "again here, or with SHOAL_CUDA_ARCHS=%d",
                    arch / 10, arch % 10, arch);
}
