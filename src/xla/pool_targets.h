// A pool's send, recv and step, as XLA custom calls.
//
//   operands  handle, then for send and step: actions, and optionally env ids
//   results   handle, then for recv and step: reward, terminated, truncated, elapsed_step, each
//             output, in same-step mode each final output, and env ids, except from a sync
//             pool's step, where they are the ones given
//
// A handle that has come out of one call orders the next call after it.

#ifndef SHOAL_XLA_POOL_TARGETS_H_
#define SHOAL_XLA_POOL_TARGETS_H_

typedef struct shoal_xla_target {
  const char* name;       // changes whenever the operands or results above do
  void (*handler)(void);  // XLA's to call, under its real type
} shoal_xla_target;

// Returns the target for "send", "recv" or "step", and NULL for anything else.
const shoal_xla_target* shoal_pool_target(const char* call);

#endif  // SHOAL_XLA_POOL_TARGETS_H_
