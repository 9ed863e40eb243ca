// The table that lets a compiled program name a pool without holding its address.

#ifndef SHOAL_XLA_HANDLES_H_
#define SHOAL_XLA_HANDLES_H_

#include "shoal/pool.h"

enum { SHOAL_MAX_HANDLES = 1 << 16 };

// Under JAX this is a uint32[2]. The tag is random and never zero, so a handle that is stale,
// invented or from another process does not name some other pool.
typedef struct shoal_handle {
  uint32_t slot;
  uint32_t tag;
} shoal_handle;

// Enters a pool in the table, which keeps it from being destroyed.
shoal_status shoal_handle_open(shoal_pool* pool, shoal_handle* handle, shoal_error* error);

// Makes the handle stale. The table lets go of the pool once no call is borrowing it.
void shoal_handle_close(shoal_handle handle);

// Returns the pool, which stays valid until shoal_handle_return, or NULL if the handle is not live.
shoal_pool* shoal_handle_borrow(shoal_handle handle);
void shoal_handle_return(shoal_handle handle);

#endif  // SHOAL_XLA_HANDLES_H_
