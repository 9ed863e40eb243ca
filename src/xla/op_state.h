// The per-device constants and state of a user's op: set up on the first call, torn down on close.
//
// XLA's own FFI state belongs to an executable or to one run, never to a device, and its interface
// keeps changing. So we keep our own.

#ifndef SHOAL_XLA_OP_STATE_H_
#define SHOAL_XLA_OP_STATE_H_

#include <stdatomic.h>

#include "xla/request.h"

typedef struct shoal_op_states {
  const shoal_op* op;
  shoal_buffer constants[SHOAL_MAX_DECLARED];  // on the host
  pthread_mutex_t mutex;                       // guards the list
  struct shoal_op_state* devices;
} shoal_op_states;

// Initializes all but the constants, which the caller fills.
void shoal_op_states_init(shoal_op_states* states, const shoal_op* op);

// Runs a call of `op`, which is the states' op or its gradient, with its device's constants and
// state. The first call on a device sets those up.
shoal_status shoal_op_states_run(shoal_op_states* states, const shoal_op* op,
                                 shoal_request* request, shoal_error* error);

// Tears down the state on every device. Any thread may call it, while no call is running.
void shoal_op_states_close(shoal_op_states* states);

#endif  // SHOAL_XLA_OP_STATE_H_
