// The target behind shoal.op.kernel, which launches a user's GPU kernel. The call's attributes
// describe the launch in full:
//
//   _images, _digest, _kernels   the code; see cuda/kernels.h
//   kernel                       the name of the one to launch
//   launch                       little-endian uint64s: blocks[3], threads[3], the bytes of dynamic
//                                shared memory, and then a kind and a value for each parameter

#ifndef SHOAL_XLA_KERNEL_TARGET_H_
#define SHOAL_XLA_KERNEL_TARGET_H_

#include "xla/frame.h"

// The kinds of parameter. A scalar's value is its own bits; an input's or an output's is the index
// of the buffer whose address the kernel gets.
enum { SHOAL_SCALAR_PARAMETER, SHOAL_INPUT_PARAMETER, SHOAL_OUTPUT_PARAMETER };

extern const shoal_xla_target shoal_kernel_target;

#endif  // SHOAL_XLA_KERNEL_TARGET_H_
