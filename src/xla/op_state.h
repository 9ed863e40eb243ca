// An op's constants and state on each device.
//
// XLA's own state belongs to an executable or to one run, never to a device, and its interface has
// changed twice. So we keep our own.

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

// The constants are the caller's to fill.
void shoal_op_states_init(shoal_op_states* states, const shoal_op* op);

// Runs a call of `op`, which is the states' op or its gradient, with its device's constants and
// state. The first call on a device sets those up.
shoal_status shoal_op_states_run(shoal_op_states* states, const shoal_op* op,
                                 shoal_request* request, shoal_error* error);

// Tears every state down, from any thread. No call may be under way.
void shoal_op_states_close(shoal_op_states* states);

#endif  // SHOAL_XLA_OP_STATE_H_
