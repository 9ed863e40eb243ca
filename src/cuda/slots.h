// A cache of pinned host memory for staging.h. A slot is the memory of one call at a time.
//
// Pinning memory is slow and may wait for the whole device, so each device keeps its idle slots for
// reuse. A call returns its slot while its copies to the device are still in flight; the slot's
// event orders the next user's work after them.
//
// A slot may also hold a mirror: a copy, kept between calls, of the large arrays that a call
// updates in place, such as an env's state. Comparing with the mirror finds what has changed on
// either side, so that only the changes cross the bus. The comparison is by content, so it is
// correct whichever arrays the next call brings.

#ifndef SHOAL_CUDA_SLOTS_H_
#define SHOAL_CUDA_SLOTS_H_

#include "cuda/device.h"

enum {
  SHOAL_MAX_MIRRORED = 32,     // arrays in one mirror
  SHOAL_MAX_IDLE_MIRRORS = 4,  // per device, before a new layout evicts the least recently used
};

// The memory that a call needs.
typedef struct shoal_slot_plan {
  size_t staging_bytes;
  size_t mirror_bytes;                  // in all, with each array rounded up to whole chunks
  size_t mirrored[SHOAL_MAX_MIRRORED];  // the bytes of each mirrored array; then zeros
} shoal_slot_plan;

typedef struct shoal_slot {
  struct shoal_slot* next;
  shoal_slot_plan plan;
  cu_event event;    // recorded after the last work that touches the slot
  uint8_t* staging;  // pinned; the arrays that are not mirrored

  // The mirror's three copies. Between calls, they are equal in every whole chunk of an array.
  uint8_t* working;   // pinned; the host code updates it
  uint8_t* previous;  // pinned; the host compares `working` with it, to find the call's changes
  uint8_t* shadow;    // on the device; the GPU compares inputs with it, to find later changes

  uint32_t* chunks;  // pinned; the indices of changed chunks, with room for all
} shoal_slot;

// Takes an idle slot that suits the plan, or allocates one. Work then enqueued on the stream runs
// after the slot's last work; the host must wait for the stream before it touches the memory.
shoal_status shoal_slot_acquire(shoal_device* device, const shoal_slot_plan* plan, cu_stream stream,
                                shoal_slot** slot, shoal_error* error);

// Returns a slot to the cache, for use after the work now on the stream. If that fails, it destroys
// the slot.
shoal_status shoal_slot_release(shoal_device* device, shoal_slot* slot, cu_stream stream,
                                shoal_error* error);

// Frees a slot, if any, after waiting for its last work and for the stream that is using it.
void shoal_slot_destroy(shoal_slot* slot, cu_stream stream);

#endif  // SHOAL_CUDA_SLOTS_H_
