// Wrappers: planning a stack of them around an open env.
//
// A caller gives the stack as one list of options, the innermost wrapper first. Each starts with an
// option "wrapper", whose text is Gymnasium's name for it, and its arguments follow. Planning gives
// the stages that run it (plan.h), and all that callers then see differently: the timestep table,
// the action's bounds, and further state columns.

#ifndef SHOAL_ENGINE_WRAPPERS_WRAPPERS_H_
#define SHOAL_ENGINE_WRAPPERS_WRAPPERS_H_

#include "engine/wrappers/plan.h"

#define SHOAL_WRAPPER_OPTION "wrapper"

// What planning needs to know of the env, and what it amends.
typedef struct shoal_wrapped_env {
  shoal_descriptor* descriptor;
  shoal_timestep_table* table;
  const shoal_array_spec* cast_action;  // as the env's `step` gets it
  int32_t max_episode_steps;
  const shoal_env* functions;
} shoal_wrapped_env;

// Plans a stack. Even on failure, `*plan` must be freed once `env` is no longer read.
shoal_status shoal_plan_wrappers(const shoal_option* stack, size_t length, shoal_wrapped_env env,
                                 shoal_plan** plan, shoal_error* error);

// Frees a plan, and the names and bounds that it has given the env. NULL is ignored.
void shoal_plan_free(shoal_plan* plan);

#endif  // SHOAL_ENGINE_WRAPPERS_WRAPPERS_H_
