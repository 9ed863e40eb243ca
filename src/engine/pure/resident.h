// Resident envs: a pure env as CUDA kernels, whose state never leaves the GPU.
//
// Each thread of a kernel has one env. NVRTC compiles the kernels at run time from the env's own
// file, the engine's episode rules, and the batch's constants written out as source. So they give
// the same bits as the CPU.

#ifndef SHOAL_ENGINE_PURE_RESIDENT_H_
#define SHOAL_ENGINE_PURE_RESIDENT_H_

#include "engine/pure/pure_spans.h"

enum { SHOAL_RESIDENT_THREADS = 128 };  // in a block

// What one launch of a call's kernel does. A call has only the first, unless it shares statistics.
// The threads are then the columns of all blocks, the elements of all groups, and the envs again.
typedef enum shoal_launch_kind {
  SHOAL_CHANGE_ENVS,
  SHOAL_SUM_BLOCKS,
  SHOAL_SUM_ELEMENTS,
  SHOAL_FINISH_ENVS,
} shoal_launch_kind;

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

  void* added[SHOAL_MAX_ADDED];
  double* room;  // for shoal_sharing_place
  size_t group_rows;
  uint32_t launch;      // a shoal_launch_kind
  uint32_t normalizer;  // whose samples a launch sums
} shoal_resident_call;

_Static_assert(sizeof(shoal_resident_call) == 2888, "add members only at the end, and count them");

// Returns the number of threads that a launch needs.
SHOAL_DEVICE_INLINE size_t shoal_resident_threads(const shoal_batch* batch,
                                                  const shoal_resident_call* call) {
  if (call->launch != SHOAL_SUM_BLOCKS && call->launch != SHOAL_SUM_ELEMENTS) return call->rows;
  size_t elements = call->normalizer == SHOAL_OF_OBS
                        ? shoal_shared_elements(batch->plan, SHOAL_OF_OBS)
                        : shoal_shared_elements(batch->plan, SHOAL_OF_RETURN);
  size_t threads = call->rows / call->group_rows * elements;
  if (call->launch == SHOAL_SUM_ELEMENTS) return threads;
  return threads * shoal_sum_lanes(elements, call->group_rows) *
         shoal_sum_blocks(elements, call->group_rows);
}

// Returns whether a batch's env is portable, and its arrays fit in a kernel's parameter.
bool shoal_can_be_resident(const shoal_batch* batch);

// Returns the bytes of `room` for each env of a reset or a step, or 0 if it needs none.
size_t shoal_resident_room(const shoal_batch* batch);

// Returns the kernel's parameter for a call of such a batch.
shoal_resident_call shoal_resident_pack(const shoal_batch* batch, const shoal_pure_call* call);

// Returns the end of the kernels' source, to be freed, or NULL for lack of memory. It follows
// resident_head.cu and then, unless the env is built in, the env's file, which must be portable.
// With SHOAL_CALL as reset, step or observe, and SHOAL_WITH_PARAMS as 0 or 1, it compiles to one
// kernel, such as shoal_step_0. Reset options count as params.
char* shoal_resident_source(const shoal_batch* batch);

#endif  // SHOAL_ENGINE_PURE_RESIDENT_H_
