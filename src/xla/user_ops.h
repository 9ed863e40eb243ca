// The registry of users' ops (shoal/op.h), and the two targets that run them.
//
// All ops share those targets. A program names its op in the attribute "_op", by a digest of the
// op's code and constants, so it holds no address, and runs in any process that has loaded the same
// op. With "_gradient" it means that op's gradient. Each call looks the op up, checks its arrays
// against the declaration (shapes.h), and runs it with its device's state (op_state.h).

#ifndef SHOAL_XLA_USER_OPS_H_
#define SHOAL_XLA_USER_OPS_H_

#include "xla/frame.h"

typedef struct shoal_user_op shoal_user_op;

// The second target is for ops that are capturable.
extern const shoal_xla_target shoal_op_target, shoal_captured_op_target;

// Checks a declaration, and its gradient's.
shoal_status shoal_user_op_check(const shoal_op* op, shoal_error* error);

// Registers a checked op, in place of any with the same digest, and copies its constants. The entry
// is never freed, and `op` must stay valid as long as the process.
shoal_status shoal_user_op_open(const shoal_op* op, const char* digest,
                                const shoal_buffer* constants, size_t num_constants,
                                shoal_user_op** entry, shoal_error* error);

// Waits for calls under way, and tears the op down on every device. Later calls fail.
void shoal_user_op_close(shoal_user_op* entry);

// Checks the inputs of a call of `op`, which is the entry's op or its gradient, and binds their
// axes in `axes`.
shoal_status shoal_user_op_match(const shoal_user_op* entry, const shoal_op* op,
                                 const shoal_op_call* call, shoal_axes* axes, shoal_error* error);

#endif  // SHOAL_XLA_USER_OPS_H_
