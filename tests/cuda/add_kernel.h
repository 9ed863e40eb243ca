// A kernel written in PTX, and its packing into an image, as the C tests have no CUDA compiler.

#ifndef SHOAL_TESTS_ADD_KERNEL_H_
#define SHOAL_TESTS_ADD_KERNEL_H_

#include "base/crc.h"
#include "check.h"
#include "cuda/images.h"

// add(const int32_t* from, int32_t* to, int32_t amount), with a block for each element
#define ADD_PTX(version, target)                                                  \
  ".version " version "\n.target " target                                         \
  "\n.address_size 64\n"                                                          \
  ".visible .entry add(.param .u64 from, .param .u64 to, .param .u32 amount) {\n" \
  "  .reg .b32 %block, %value, %amount;\n"                                        \
  "  .reg .b64 %from, %to;\n"                                                     \
  "  ld.param.u64 %from, [from];\n"                                               \
  "  ld.param.u64 %to, [to];\n"                                                   \
  "  ld.param.u32 %amount, [amount];\n"                                           \
  "  mov.u32 %block, %ctaid.x;\n"                                                 \
  "  mad.wide.u32 %from, %block, 4, %from;\n"                                     \
  "  mad.wide.u32 %to, %block, 4, %to;\n"                                         \
  "  ld.global.u32 %value, [%from];\n"                                            \
  "  add.u32 %value, %value, %amount;\n"                                          \
  "  st.global.u32 [%to], %value;\n"                                              \
  "}\n"

#define PLAIN_ADD_PTX ADD_PTX("8.0", "sm_80")

// One image in the format of cuda/images.h.
typedef struct packed_image {
  shoal_image_header header;
  char code[640];
} packed_image;

static inline packed_image pack(uint32_t arch, bool is_ptx, const char* code) {
  packed_image image = {{arch, is_ptx, 0, sizeof image.code}};
  CHECK(snprintf(image.code, sizeof image.code, "%s", code) < (int)sizeof image.code);
  image.header.crc = shoal_crc32(0, image.code, sizeof image.code);
  return image;
}

#endif  // SHOAL_TESTS_ADD_KERNEL_H_
