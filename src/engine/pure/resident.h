// Resident envs: a pure env as CUDA kernels, whose state never leaves the GPU.
//
// Each thread of a kernel has one env. NVRTC compiles the kernels at run time from the env's own
// file, the engine's episode rules, and the batch's constants written out as source. So they give
// the same bits as the CPU.

#ifndef SHOAL_ENGINE_PURE_RESIDENT_H_
#define SHOAL_ENGINE_PURE_RESIDENT_H_

#include "engine/pure/pure_spans.h"

enum { SHOAL_RESIDENT_THREADS = 128 };  // in a block

// A kernel's one parameter: a shoal_pure_call, with its lists inside, as a kernel cannot follow a
// pointer to the host. Exported programs hold kernels that read it, so it grows only at its end.
typedef struct shoal_resident_call {
  size_t rows;
  const void* old_state[SHOAL_MAX_RESIDENT_COLUMNS];
  void* state[SHOAL_MAX_RESIDENT_COLUMNS];
  const uint32_t* keys;
  size_t key_words;

  uint64_t unused_0;
  uint8_t* terminated;
  uint8_t* truncated;
  float* reward;
  uint64_t unused_1;
  int32_t* elapsed_step;
  uint64_t unused_2;
  uint64_t has_final_outputs;
  bool narrow;
  int32_t* faults;

  shoal_array actions;
  const int32_t* limits;
  shoal_array params[SHOAL_MAX_FIELDS];
  void* outputs[SHOAL_MAX_FIELDS];
  void* final_outputs[SHOAL_MAX_FIELDS];
  int32_t* final_elapsed;

  const uint8_t* mask;
  uint64_t has_reset_options;
  struct {
    double number, second;
    uint64_t is_pair;
  } reset_options[SHOAL_MAX_FIELDS];
} shoal_resident_call;

_Static_assert(sizeof(shoal_resident_call) == 2768, "add members only at the end, and count them");

// Returns the kernel's parameter for a call of a portable env.
shoal_resident_call shoal_resident_pack(const shoal_batch* batch, const shoal_pure_call* call);

// Returns the end of the kernels' source, to be freed, or NULL for lack of memory. It follows
// resident_head.cu and then, unless the env is built in, the env's file, which must be portable.
// With SHOAL_CALL as reset, step or observe, and SHOAL_WITH_PARAMS as 0 or 1, it compiles to one
// kernel, such as shoal_step_0. Reset options count as params.
char* shoal_resident_source(const shoal_batch* batch);

#endif  // SHOAL_ENGINE_PURE_RESIDENT_H_
