// Kernels in C, for the tests that have no PTX translator.

#include <dlfcn.h>

#include "check.h"
#include "cuda/mover.h"
#include "cuda/stand_in.h"

#pragma GCC visibility push(default)

void* stand_in_load_models(const char* image) {
  return strcmp(image, "refused") == 0 ? NULL : dlopen("libcuda.so.1", RTLD_NOW);
}

static void* reach(const stand_in_thread* thread, const void* base, size_t offset, size_t bytes,
                   bool is_write) {
  return thread->reach((uintptr_t)base + offset, bytes, is_write);
}

// What mover.h promises, with one thread doing a whole piece.
const size_t shoal_move_sizes[] = {sizeof(shoal_piece[SHOAL_MAX_PIECES]), 0};
void shoal_move(void* const* parameters, const stand_in_thread* thread) {
  if (thread->tid[0] || thread->ctaid[0]) return;
  shoal_piece piece = ((const shoal_piece*)parameters[0])[thread->ctaid[1]];
  size_t unit = piece.shadow ? 16 : piece.bytes;
  CHECK(!piece.shadow || (piece.bytes % SHOAL_CHUNK_BYTES == 0 &&
                          ((uintptr_t)piece.from | (uintptr_t)piece.to) % 16 == 0));
  for (size_t at = 0; at < piece.bytes; at += unit) {
    size_t offset = at;
    if (piece.chunks) {
      size_t chunk = *(uint32_t*)reach(thread, piece.chunks, at / SHOAL_CHUNK_BYTES * 4, 4, false);
      offset = chunk * SHOAL_CHUNK_BYTES + at % SHOAL_CHUNK_BYTES;
    }
    const void* from = reach(thread, piece.from, offset, unit, false);
    void* shadow = piece.shadow ? reach(thread, piece.shadow, offset, unit, true) : NULL;
    if (shadow && same_bytes(shadow, from, unit)) continue;
    if (shadow) memcpy(shadow, from, unit);
    memcpy(reach(thread, piece.to, offset, unit, true), from, unit);
    if (piece.also_to) memcpy(reach(thread, piece.also_to, offset, unit, true), from, unit);
  }
}

// add(const int32_t* from, int32_t* to, int32_t amount), with a block for each element
const size_t add_sizes[] = {8, 8, 4, 0};
void add(void* const* parameters, const stand_in_thread* thread) {
  size_t offset = sizeof(int32_t) * thread->ctaid[0];
  int32_t value = *(int32_t*)reach(thread, *(void**)parameters[0], offset, 4, false);
  *(int32_t*)reach(thread, *(void**)parameters[1], offset, 4, true) =
      value + *(int32_t*)parameters[2];
}
