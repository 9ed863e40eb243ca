// A pool's send, recv and step, as XLA custom calls.
//
//   operands  handle, then for send and step: actions, and optionally env ids
//   results   handle, then for recv and step: a timestep, and env ids, except from a sync pool's
//             step, where they are the ones given
//
// A handle that has come out of one call orders the next call after it.
//
// On one of several devices, a call that failed would abort the process while the others wait in a
// collective. Such calls have the attribute "errors" as "deferred", and leave any error with the
// pool. With that, or with "raised" for an env that can fail, recv and step have the faults as a
// last result.

#ifndef SHOAL_XLA_POOL_TARGETS_H_
#define SHOAL_XLA_POOL_TARGETS_H_

#include "xla/frame.h"

extern const shoal_xla_target shoal_pool_send_target, shoal_pool_recv_target,
    shoal_pool_step_target;

#endif  // SHOAL_XLA_POOL_TARGETS_H_
