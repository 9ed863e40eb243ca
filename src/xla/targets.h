// The list of all the custom-call targets that Shoal registers with XLA.

#ifndef SHOAL_XLA_TARGETS_H_
#define SHOAL_XLA_TARGETS_H_

#include "xla/frame.h"

// Returns the target of a name such as "shoal_pool_step_v1", or NULL.
const shoal_xla_target* shoal_xla_target_find(const char* name);

#endif  // SHOAL_XLA_TARGETS_H_
