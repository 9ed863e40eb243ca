// Handles: how a compiled program refers to a pool without holding its address.
//
// A handle is an index into a process-wide table plus a random tag, and reaches each call as an
// operand. A program may outlive its pool, or be given any two numbers, so every call looks the
// handle up and checks the tag. The call borrows the pool for its duration, which keeps the pool
// alive even if another thread closes the handle meanwhile.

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

// Makes a handle for a pool. The table holds a reference to the pool until the handle is closed.
shoal_status shoal_handle_open(shoal_pool* pool, shoal_handle* handle, shoal_error* error);

// Makes the handle stale. The table drops its reference once no call is borrowing the pool.
void shoal_handle_close(shoal_handle handle);

// Returns the pool, which stays valid until shoal_handle_return, or NULL if the handle is not live.
shoal_pool* shoal_handle_borrow(shoal_handle handle);
void shoal_handle_return(shoal_handle handle);

#endif  // SHOAL_XLA_HANDLES_H_
