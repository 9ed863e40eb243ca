// The entry point of every XLA custom call into Shoal.
//
// A target is a name that compiled programs call, with a handler for the CPU and one for CUDA.
// SHOAL_XLA_TARGET defines both to call shoal_xla_serve, which translates XLA's call frame (abi.h)
// into a request (request.h) in the terms of shoal/op.h, runs the target, and translates a failure
// into an XLA error. So the engine's targets and users' ops take the same path, and a target needs
// to know nothing of XLA's ABI.

#ifndef SHOAL_XLA_FRAME_H_
#define SHOAL_XLA_FRAME_H_

#include <stdatomic.h>

#include "xla/request.h"

// Handles one stage of a call, for a target that has no fixed op.
typedef shoal_status shoal_serve_fn(shoal_request* request, shoal_error* error);

// A custom-call target. Each of its two handlers serves every stage.
typedef struct shoal_xla_target {
  const char* name;   // changes whenever the operands, results or attributes change their meaning
  void (*cpu)(void);  // the handlers; their real type is xla_error* (*)(xla_frame*)
  void (*cuda)(void);
  atomic_flag* is_offload_registered;  // `cpu` is registered with the CUDA plugin; see offload.h

  // Set one of these: the op to run, or a function that picks one for each call.
  const shoal_op* op;
  shoal_serve_fn* serve;

  // XLA may capture the call's work in a CUDA graph, and replay that without calling the handler.
  // Never set this for work on the host, which would silently stop happening.
  bool is_capturable;
} shoal_xla_target;

// The body of every handler. Answers a metadata query, or else runs one stage of a call. Returns
// NULL, or an error for XLA to raise.
xla_error* shoal_xla_serve(xla_frame* frame, const shoal_xla_target* target, bool is_cuda);

// Defines shoal_<id>_target, named "shoal_<id>_v1", and its handlers. The other arguments
// initialize the members from `op` on.
#define SHOAL_XLA_TARGET(id, ...)                                                                \
  extern const shoal_xla_target shoal_##id##_target;                                             \
  static xla_error* id##_on_cpu(xla_frame* frame) {                                              \
    return shoal_xla_serve(frame, &shoal_##id##_target, false);                                  \
  }                                                                                              \
  static xla_error* id##_on_cuda(xla_frame* frame) {                                             \
    return shoal_xla_serve(frame, &shoal_##id##_target, true);                                   \
  }                                                                                              \
  static atomic_flag id##_is_offload_registered = ATOMIC_FLAG_INIT;                              \
  const shoal_xla_target shoal_##id##_target = {"shoal_" #id "_v1", (void (*)(void))id##_on_cpu, \
                                                (void (*)(void))id##_on_cuda,                    \
                                                &id##_is_offload_registered, __VA_ARGS__};

// Returns the ordinal of the CPU device that is executing.
int shoal_xla_cpu_ordinal(const xla_frame* frame);

#endif  // SHOAL_XLA_FRAME_H_
