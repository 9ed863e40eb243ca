// The figures and params that both games have.

#ifndef SHOAL_ENVS_CRAFTAX_RULES_H_
#define SHOAL_ENVS_CRAFTAX_RULES_H_

#include <stdint.h>

enum { RIPE_AGE = 600 };  // of a plant, in steps

// Declares a param that is any int32.
// clang-format off
#define WHOLE_PARAM(name, preset) {name, preset, INT32_MIN, INT32_MAX, true, .is_param = true}
// clang-format on

#endif  // SHOAL_ENVS_CRAFTAX_RULES_H_
