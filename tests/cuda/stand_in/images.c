#include "cuda/stand_in/images.h"

#include <elf.h>

#include "base/crc.h"
#include "cuda/stand_in/devices.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"

// The tables of sections and of segments come last.
static size_t cubin_size(const void* cubin) {
  Elf64_Ehdr header;
  memcpy(&header, cubin, sizeof header);
  size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
  size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
  return sections > segments ? sections : segments;
}

static char* read_kept_ptx(const void* cubin) {
  char path[4096];
  size_t size = cubin_size(cubin);
  const char* folder = getenv("STAND_IN_PTX_DIR");
  (void)snprintf(path, sizeof path, "%s/%zu-%u.ptx", folder ? folder : ".", size,
                 shoal_crc32(0, cubin, size));
  FILE* file = fopen(path, "r");
  if (!file) STOP("a cubin is loaded whose PTX is not in %s", path);
  char* text = NULL;
  CHECK(getdelim(&text, &(size_t){0}, '\0', file) > 0);
  (void)fclose(file);
  return text;
}

// PTX 8.x came with CUDA 12.x, and 9.x with 13.x. A cubin also loads on an earlier minor version.
static bool suits_driver(const char* version, bool is_cubin) {
  char* rest = NULL;
  long needed = 1000 * (strtol(version, &rest, 10) + 4);
  return needed + (is_cubin ? 0 : 10 * strtol(rest + 1, NULL, 10)) <= driver_version();
}

// PTX suits any later card, and a cubin or sm_100f those of its major version. sm_90a suits one.
static bool suits_card(const char* target, bool is_cubin) {
  char* suffix = NULL;
  long arch = strtol(target, &suffix, 10);
  if (*suffix == 'a') return arch == card_arch();
  return arch <= card_arch() && ((!is_cubin && *suffix != 'f') || arch / 10 == card_arch() / 10);
}

CUresult read_image(const void* image, char** ptx) {
  if (strncmp(image, FATBIN_MAGIC, strlen(FATBIN_MAGIC)) == 0) {
    STOP("a fat binary is loaded, such as a kernel that came with XLA; it has no PTX to run");
  }
  bool is_cubin = strncmp(image, ELFMAG, SELFMAG) == 0;
  *ptx = is_cubin ? read_kept_ptx(image) : strdup(image);
  const char* version = strstr(*ptx, ".version ");
  const char* target = strstr(*ptx, ".target sm_");
  if (!version || !target) return CUDA_ERROR_INVALID_IMAGE;
  if (!suits_driver(version + strlen(".version "), is_cubin)) {
    return is_cubin ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  }
  return suits_card(target + strlen(".target sm_"), is_cubin) ? CUDA_SUCCESS
                                                              : CUDA_ERROR_NO_BINARY_FOR_GPU;
}
