#include "cuda/slots.h"

#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "cuda/batched_copy.h"

void shoal_slot_destroy(shoal_slot* slot, cu_stream stream) {
  if (!slot) return;
  shoal_cuda.cuStreamSynchronize(stream);
  if (slot->event) shoal_cuda.cuEventSynchronize(slot->event);
  if (slot->event) shoal_cuda.cuEventDestroy_v2(slot->event);
  if (slot->staging) shoal_cuda.cuMemFreeHost(slot->staging);
  if (slot->shadow) shoal_cuda.cuMemFree_v2((cu_address)slot->shadow);
  free(slot);
}

// Creates the slot's event, whose flags decide how a thread waits for it. A thread that spins wakes
// sooner; one that sleeps leaves its core to envs that are in flight.
static shoal_status make_event(shoal_slot* slot, shoal_error* error) {
  const char* wait = getenv("SHOAL_CUDA_WAIT");
  bool sleeps = wait && strcmp(wait, "sleep") == 0;
  if (wait && *wait && !sleeps && strcmp(wait, "spin") != 0) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "SHOAL_CUDA_WAIT must be spin or sleep, not '%s'",
                      wait);
  }
  unsigned flags = CUDA_EVENT_DISABLE_TIMING | (sleeps ? CUDA_EVENT_BLOCKING_SYNC : 0);
  return SHOAL_CUDA(error, cuEventCreate, &slot->event, flags);
}

// Allocates one pinned block for `staging`, `working`, `previous` and `chunks`, and the shadow on
// the device. The three copies of the mirror start equal, as zeros.
static shoal_status make_memory(shoal_slot* slot, cu_stream stream, shoal_error* error) {
  size_t mirror = slot->plan.mirror_bytes;
  size_t list = mirror / SHOAL_CHUNK_BYTES * sizeof *slot->chunks;
  size_t bytes = slot->plan.staging_bytes + 2 * mirror + list;
  double available = shoal_system_limits().bytes;
  if ((double)bytes > available) {
    return shoal_fail(error, SHOAL_NO_MEMORY,
                      "this call needs %.3g GB on the host, but this process may use only %.3g GB",
                      (double)bytes / 1e9, available / 1e9);
  }
  shoal_status status = SHOAL_CUDA(error, cuMemHostAlloc, (void**)&slot->staging, bytes,
                                   CUDA_PORTABLE_MEMORY | CUDA_MAPPED_MEMORY);
  if (status || !mirror) return status;

  slot->working = memset(slot->staging + slot->plan.staging_bytes, 0, 2 * mirror);
  slot->previous = slot->working + mirror;
  slot->chunks = (uint32_t*)(slot->previous + mirror);
  return shoal_device_allocate(mirror, stream, (void**)&slot->shadow, error);
}

static shoal_status make(const shoal_slot_plan* plan, cu_stream stream, shoal_slot** slot,
                         shoal_error* error) {
  *slot = calloc(1, sizeof **slot);
  if (!*slot) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for a call on a GPU");

  // allocate a quarter extra, so that calls of slowly growing size do not each pin memory anew
  size_t bytes = plan->staging_bytes + plan->staging_bytes / 4;
  (*slot)->plan = *plan;
  (*slot)->plan.staging_bytes = (bytes / SHOAL_CHUNK_BYTES + 1) * SHOAL_CHUNK_BYTES;
  shoal_status status = make_event(*slot, error);
  return status ? status : make_memory(*slot, stream, error);
}

// Removes and returns an idle slot with the plan's mirror layout, a large enough one if possible.
// Failing that, if the plan needs a mirror and the device has its maximum, it returns the least
// recently used slot with a mirror, for the caller to free. Otherwise it returns NULL.
static shoal_slot* remove_idle(shoal_device* device, const shoal_slot_plan* plan) {
  pthread_mutex_lock(&device->mutex);
  shoal_slot** chosen = NULL;
  shoal_slot** oldest_mirror = NULL;
  int num_mirrors = 0;
  for (shoal_slot** link = &device->idle_slots; *link; link = &(*link)->next) {
    const shoal_slot_plan* idle = &(*link)->plan;
    if (idle->mirror_bytes && ++num_mirrors >= SHOAL_MAX_IDLE_MIRRORS) oldest_mirror = link;
    if (memcmp(idle->mirrored, plan->mirrored, sizeof plan->mirrored) != 0) continue;
    chosen = link;
    if (idle->staging_bytes >= plan->staging_bytes) break;
  }
  if (!chosen && plan->mirror_bytes) chosen = oldest_mirror;
  shoal_slot* slot = chosen ? *chosen : NULL;
  if (slot) *chosen = slot->next;
  pthread_mutex_unlock(&device->mutex);
  return slot;
}

shoal_status shoal_slot_acquire(shoal_device* device, const shoal_slot_plan* plan, cu_stream stream,
                                shoal_slot** slot, shoal_error* error) {
  shoal_slot* idle = *slot = remove_idle(device, plan);
  shoal_status status = SHOAL_OK;
  if (idle && idle->plan.staging_bytes >= plan->staging_bytes &&
      memcmp(idle->plan.mirrored, plan->mirrored, sizeof plan->mirrored) == 0) {
    status = SHOAL_CUDA(error, cuStreamWaitEvent, stream, idle->event, 0);
  } else {
    shoal_slot_destroy(idle, stream);
    status = make(plan, stream, slot, error);
  }
  if (status) shoal_slot_destroy(*slot, stream);
  return status;
}

shoal_status shoal_slot_release(shoal_device* device, shoal_slot* slot, cu_stream stream,
                                shoal_error* error) {
  shoal_status status = SHOAL_CUDA(error, cuEventRecord, slot->event, stream);
  if (status) {
    shoal_slot_destroy(slot, stream);
    return status;
  }
  pthread_mutex_lock(&device->mutex);
  slot->next = device->idle_slots;
  device->idle_slots = slot;
  pthread_mutex_unlock(&device->mutex);
  return SHOAL_OK;
}
