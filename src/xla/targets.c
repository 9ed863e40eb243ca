#include "xla/targets.h"

#include <string.h>

#include "xla/kernel_target.h"
#include "xla/pool_targets.h"
#include "xla/pure_targets.h"
#include "xla/user_ops.h"

// A handler that fails with a clear message. It takes the place of a user's C++ handler on a
// platform that has none, where XLA would say only that nothing is registered.
static shoal_status refuse(shoal_request* request, shoal_error* error) {
  bool is_cuda = request->call.is_cuda;
  return shoal_fail(error, SHOAL_BAD_STATE,
                    "this program is for %s, but shoal.op.load_handler was given no %s= handler",
                    is_cuda ? "CUDA" : "the CPU", is_cuda ? "cuda" : "cpu");
}

SHOAL_XLA_TARGET(absent, .serve = refuse)

const shoal_xla_target* shoal_xla_target_find(const char* name) {
  static const shoal_xla_target* const targets[] = {
      &shoal_pool_send_target,        &shoal_pool_recv_target,
      &shoal_pool_step_target,        &shoal_pure_reset_target,
      &shoal_pure_step_target,        &shoal_pure_observe_target,
      &shoal_resident_reset_target,   &shoal_resident_step_target,
      &shoal_resident_observe_target, &shoal_op_target,
      &shoal_captured_op_target,      &shoal_kernel_target,
      &shoal_pure_get_target,         &shoal_pure_set_target,
      &shoal_absent_target,           NULL};
  const shoal_xla_target* const* target = targets;
  while (*target && strcmp((*target)->name, name) != 0) target++;
  return *target;
}
