// Reading and answering XLA's call frames, in the terms of shoal/op.h.

#ifndef SHOAL_XLA_FRAME_H_
#define SHOAL_XLA_FRAME_H_

#include <stdatomic.h>

#include "xla/request.h"

typedef shoal_status shoal_serve_fn(shoal_request* request, shoal_error* error);

// A name that programs can call. Its handlers serve every stage.
typedef struct shoal_xla_target {
  const char* name;   // changes whenever its operands, results or attributes change their meaning
  void (*cpu)(void);  // XLA's to call, under their real type
  void (*cuda)(void);
  atomic_flag* is_offered;  // for the host's part of a GPU's programs; see offload.h

  const shoal_op* op;     // what it runs,
  shoal_serve_fn* serve;  // or what finds that out

  // XLA may record its work in a CUDA graph, and replay that without calling it. Work on the host
  // would then silently stop.
  bool is_capturable;
} shoal_xla_target;

// Answers XLA's question about versions, or else serves a stage and turns its failure into XLA's.
xla_error* shoal_xla_serve(xla_frame* frame, const shoal_xla_target* target, bool is_cuda);

// Defines shoal_<id>_target, which is named shoal_<id>_v1.
#define SHOAL_XLA_TARGET(id, ...)                                                                \
  extern const shoal_xla_target shoal_##id##_target;                                             \
  static xla_error* id##_on_cpu(xla_frame* frame) {                                              \
    return shoal_xla_serve(frame, &shoal_##id##_target, false);                                  \
  }                                                                                              \
  static xla_error* id##_on_cuda(xla_frame* frame) {                                             \
    return shoal_xla_serve(frame, &shoal_##id##_target, true);                                   \
  }                                                                                              \
  static atomic_flag id##_is_offered = ATOMIC_FLAG_INIT;                                         \
  const shoal_xla_target shoal_##id##_target = {"shoal_" #id "_v1", (void (*)(void))id##_on_cpu, \
                                                (void (*)(void))id##_on_cuda, &id##_is_offered,  \
                                                __VA_ARGS__};

// Returns the ordinal of the CPU device that is executing.
int shoal_xla_cpu_ordinal(const xla_frame* frame);

#endif  // SHOAL_XLA_FRAME_H_
