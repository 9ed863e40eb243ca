// The pinned memory that one call at a time works in. A device keeps its idle slots for reuse.

#ifndef SHOAL_CUDA_SLOTS_H_
#define SHOAL_CUDA_SLOTS_H_

#include "cuda/device.h"

enum { SHOAL_MAX_MIRRORED = 32, SHOAL_MAX_IDLE_MIRRORS = 4 };

// What a call needs. A mirror is a copy, kept between calls, of large arrays that calls update.
typedef struct shoal_slot_plan {
  size_t staging_bytes;
  size_t mirror_bytes;
  size_t mirrored[SHOAL_MAX_MIRRORED];  // the size of each of those arrays; then zeros
} shoal_slot_plan;

typedef struct shoal_slot {
  struct shoal_slot* next;
  shoal_slot_plan plan;
  cu_event event;  // after the last work that touches the slot
  uint8_t* staging;

  // Between calls, these three are equal in every whole chunk of an array.
  uint8_t* working;  // pinned; what the call updates
  uint8_t* kept;     // pinned; shows the host what the call has changed
  uint8_t* shadow;   // on the device; shows it what has changed since the last call
  uint32_t* chunks;  // pinned; room to list every chunk
} shoal_slot;

// Takes an idle slot that suits the plan, or makes one. What is then enqueued on the stream follows
// the slot's last work; the host must wait for the stream before it touches the memory.
shoal_status shoal_slot_take(shoal_device* device, const shoal_slot_plan* plan, cu_stream stream,
                             shoal_slot** slot, shoal_error* error);

// Gives a slot back, for use after all that is on the stream. If that fails, it drops the slot.
shoal_status shoal_slot_give(shoal_device* device, shoal_slot* slot, cu_stream stream,
                             shoal_error* error);

// Waits for a slot's last work and for the stream that has taken it since, and frees it.
void shoal_slot_drop(shoal_slot* slot, cu_stream stream);

#endif  // SHOAL_CUDA_SLOTS_H_
