// Array params: float64 arrays that a caller may give an env, for all envs or for each, such as the
// masses of a MuJoCo model's bodies.
//
// A caller gives them among the options. But their shapes are known only once the env has opened,
// so the env's own layout has just their names and numbers of axes, and `open` amends it with the
// rest. An env finds no values for an array that was not given, and then uses its own.

#ifndef SHOAL_ENGINE_MODEL_ARRAY_PARAMS_H_
#define SHOAL_ENGINE_MODEL_ARRAY_PARAMS_H_

#include "engine/model/descriptor.h"
#include "shoal/pool.h"

// Returns whether a name, which may be NULL, is that of one of the env's array params.
bool shoal_is_array_param(const shoal_env* env, const char* name);

// Checks the array params among the options of `desc`, and copies each to its place in `arrays`,
// which starts as zeros. With `num_envs` 0, as for a pure env, none may differ between envs.
shoal_status shoal_array_params_open(const shoal_env* env, const shoal_descriptor* descriptor,
                                     const shoal_pool_desc* desc, size_t num_envs,
                                     shoal_array_param_* arrays, shoal_error* error);

// Frees the copies, however far opening got.
void shoal_array_params_close(shoal_array_param_ arrays[SHOAL_MAX_ARRAY_PARAMS_]);

#endif  // SHOAL_ENGINE_MODEL_ARRAY_PARAMS_H_
