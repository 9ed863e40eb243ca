// Users' ops: the table that lets a program name one, and each one's state on each device.
//
// A program names an op in the attribute "_op", by a digest of its code and constants. With
// "_gradient" it means that op's gradient.

#ifndef SHOAL_XLA_USER_OPS_H_
#define SHOAL_XLA_USER_OPS_H_

#include "xla/frame.h"

typedef struct shoal_user_op shoal_user_op;

// The second is for ops that are capturable.
extern const shoal_xla_target shoal_op_target, shoal_captured_op_target;

// Checks a declaration, and its gradient's.
shoal_status shoal_user_op_check(const shoal_op* op, shoal_error* error);

// Enters a checked op in the table, in place of any with the same digest, and copies its constants.
// The op and the entry must last for ever.
shoal_status shoal_user_op_open(const shoal_op* op, const char* digest,
                                const shoal_buffer* constants, size_t num_constants,
                                shoal_user_op** entry, shoal_error* error);

// Waits for calls under way, and tears the op down on every device. Later calls fail.
void shoal_user_op_close(shoal_user_op* entry);

// Checks the inputs of a call of `op`, which is the entry's or its gradient, and learns their
// sizes.
shoal_status shoal_user_op_match(const shoal_user_op* entry, const shoal_op* op,
                                 const shoal_op_call* call, shoal_axes* axes, shoal_error* error);

#endif  // SHOAL_XLA_USER_OPS_H_
