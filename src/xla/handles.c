// The table is lock-free, so calls on different pools never contend and a fork cannot deadlock it.

#include "xla/handles.h"

#include "base/system.h"
#include "engine/pool/pool_internal.h"

// One entry of the table, which is free when it has no pool. The high half of `state` is the tag,
// or zero once closed. The low half is a reference count: one for each borrower, and one for the
// open handle itself.
typedef struct slot {
  _Atomic(uint64_t) state;
  _Atomic(shoal_pool*) pool;
} slot;

static slot slots[SHOAL_MAX_HANDLES];

shoal_status shoal_handle_open(shoal_pool* pool, shoal_handle* handle, shoal_error* error) {
  for (uint32_t i = 0; i < SHOAL_MAX_HANDLES; i++) {
    shoal_pool* none = NULL;
    if (atomic_load(&slots[i].pool) ||
        !atomic_compare_exchange_strong(&slots[i].pool, &none, pool)) {
      continue;
    }
    shoal_pool_retain(pool);
    shoal_seed entropy = shoal_fresh_seed();
    *handle = (shoal_handle){i, (uint32_t)(entropy.low ^ entropy.high) | 1U << 31};
    atomic_store(&slots[i].state, (uint64_t)handle->tag << 32 | 1);
    return SHOAL_OK;
  }
  return shoal_fail(error, SHOAL_BAD_STATE, "%d pools have handles already; close some first",
                    SHOAL_MAX_HANDLES);
}

void shoal_handle_close(shoal_handle handle) {
  atomic_fetch_and(&slots[handle.slot].state, UINT32_MAX);
  shoal_handle_return(handle);
}

shoal_pool* shoal_handle_borrow(shoal_handle handle) {
  if (handle.slot >= SHOAL_MAX_HANDLES || !handle.tag) return NULL;
  slot* entry = &slots[handle.slot];
  uint64_t state = atomic_load(&entry->state);
  while (state >> 32 == handle.tag) {
    if (atomic_compare_exchange_weak(&entry->state, &state, state + 1)) {
      return atomic_load(&entry->pool);
    }
  }
  return NULL;
}

void shoal_handle_return(shoal_handle handle) {
  slot* entry = &slots[handle.slot];
  if (atomic_fetch_sub(&entry->state, 1) == 1) {
    shoal_pool_destroy(atomic_exchange(&entry->pool, NULL));
  }
}
