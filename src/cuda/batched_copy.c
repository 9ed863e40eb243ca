#include "cuda/batched_copy.h"

// The threads in a block, the bytes that a thread copies at a time, and the blocks per region.
enum { THREADS = 256, WORD_BYTES = 16, MAX_BLOCKS = 256 };

_Static_assert(sizeof(shoal_copy_region) == 48 && SHOAL_MAX_REGIONS == 80 &&
                   SHOAL_CHUNK_BYTES == 256,
               "the kernel has these numbers written out");

// The kernel, in a version of PTX old enough that every driver can compile it, so it needs no
// NVRTC. Each row of the grid (blockIdx.y) copies one region, which the PTX calls a piece, in a
// grid-stride loop over 16-byte words.
static const char ptx[] =
    ".version 6.0\n"
    ".target sm_52\n"
    ".address_size 64\n"
    ".visible .entry shoal_move(.param .align 8 .b8 pieces[3840])\n"
    "{\n"
    "  .reg .pred %p, %q;\n"
    "  .reg .b16 %byte;\n"
    "  .reg .b32 %row, %block, %blocks, %thread, %chunk;\n"
    "  .reg .b64 %piece, %from, %to, %bytes, %shadow, %also_to, %chunks;\n"
    "  .reg .b64 %at, %stride, %offset, %end, %place, %low, %high, %old_low, %old_high;\n"

    // load this row's region, and find this thread's first word
    "  mov.u32 %row, %ctaid.y;\n"
    "  mov.u64 %piece, pieces;\n"
    "  mad.wide.u32 %piece, %row, 48, %piece;\n"
    "  ld.param.u64 %from, [%piece];\n"
    "  ld.param.u64 %to, [%piece+8];\n"
    "  ld.param.u64 %bytes, [%piece+16];\n"
    "  ld.param.u64 %shadow, [%piece+24];\n"
    "  ld.param.u64 %also_to, [%piece+32];\n"
    "  ld.param.u64 %chunks, [%piece+40];\n"
    "  mov.u32 %block, %ctaid.x;\n"
    "  mov.u32 %blocks, %nctaid.x;\n"
    "  mov.u32 %thread, %tid.x;\n"
    "  mad.lo.u32 %thread, %block, 256, %thread;\n"
    "  mul.wide.u32 %at, %thread, 16;\n"
    "  mul.wide.u32 %stride, %blocks, 4096;\n"

    // a partial or misaligned word is copied byte by byte
    "WORD:\n"
    "  setp.ge.u64 %p, %at, %bytes;\n"
    "  @%p bra DONE;\n"
    "  mov.u64 %offset, %at;\n"
    "  add.u64 %end, %at, 16;\n"
    "  or.b64 %place, %from, %to;\n"
    "  and.b64 %place, %place, 15;\n"
    "  setp.ne.u64 %p, %place, 0;\n"
    "  setp.gt.u64 %q, %end, %bytes;\n"
    "  or.pred %p, %p, %q;\n"
    "  min.u64 %end, %end, %bytes;\n"
    "  @%p bra BYTE;\n"

    // offset = chunks[at / 256] * 256 + at % 256
    "  setp.eq.u64 %p, %chunks, 0;\n"
    "  @%p bra LOAD;\n"
    "  shr.u64 %place, %at, 8;\n"
    "  mad.lo.u64 %place, %place, 4, %chunks;\n"
    "  ld.global.u32 %chunk, [%place];\n"
    "  and.b64 %offset, %at, 255;\n"
    "  mad.wide.u32 %offset, %chunk, 256, %offset;\n"

    // skip a word that equals the shadow's, and otherwise update the shadow too
    "LOAD:\n"
    "  add.u64 %place, %from, %offset;\n"
    "  ld.global.v2.u64 {%low, %high}, [%place];\n"
    "  setp.eq.u64 %p, %shadow, 0;\n"
    "  @%p bra STORE;\n"
    "  add.u64 %place, %shadow, %offset;\n"
    "  ld.global.v2.u64 {%old_low, %old_high}, [%place];\n"
    "  setp.eq.u64 %p, %low, %old_low;\n"
    "  setp.eq.u64 %q, %high, %old_high;\n"
    "  and.pred %p, %p, %q;\n"
    "  @%p bra NEXT;\n"
    "  st.global.v2.u64 [%place], {%low, %high};\n"

    "STORE:\n"
    "  add.u64 %place, %to, %offset;\n"
    "  st.global.v2.u64 [%place], {%low, %high};\n"
    "  setp.ne.u64 %p, %also_to, 0;\n"
    "  add.u64 %place, %also_to, %offset;\n"
    "  @%p st.global.v2.u64 [%place], {%low, %high};\n"
    "  bra NEXT;\n"

    "BYTE:\n"
    "  add.u64 %place, %from, %offset;\n"
    "  ld.global.u8 %byte, [%place];\n"
    "  add.u64 %place, %to, %offset;\n"
    "  st.global.u8 [%place], %byte;\n"
    "  add.u64 %offset, %offset, 1;\n"
    "  setp.lt.u64 %p, %offset, %end;\n"
    "  @%p bra BYTE;\n"

    "NEXT:\n"
    "  add.u64 %at, %at, %stride;\n"
    "  bra WORD;\n"
    "DONE:\n"
    "  ret;\n"
    "}\n";

shoal_status shoal_batched_copy_load(shoal_device* device, shoal_module** module,
                                     shoal_error* error) {
  static const shoal_code code = SHOAL_BUILT_IN_CODE("shoal_move/1", ptx);
  return shoal_module_find(device, &code, module, error);
}

shoal_status shoal_batched_copy_add(shoal_batched_copy* copy, shoal_copy_region region,
                                    shoal_error* error) {
  shoal_status status =
      copy->count == SHOAL_MAX_REGIONS ? shoal_batched_copy_flush(copy, error) : SHOAL_OK;
  if (region.bytes) copy->regions[copy->count++] = region;
  return status;
}

shoal_status shoal_batched_copy_flush(shoal_batched_copy* copy, shoal_error* error) {
  size_t blocks = 0;
  for (size_t i = 0; i < copy->count; i++) {
    size_t needed = (copy->regions[i].bytes - 1) / ((size_t)THREADS * WORD_BYTES) + 1;
    if (needed > blocks) blocks = needed < MAX_BLOCKS ? needed : MAX_BLOCKS;
  }
  shoal_launch launch = {"shoal_move", {blocks, copy->count}, {THREADS}, {copy->regions}};
  copy->count = 0;
  return shoal_module_launch(copy->module, copy->stream, &launch, error);
}
