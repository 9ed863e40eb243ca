// A validator: an env that accepts exactly the actions and reset options that another would, and
// does no work. A pool of them checks a call before it goes to envs in other processes.

#ifndef SHOAL_ENGINE_POOL_VALIDATOR_H_
#define SHOAL_ENGINE_POOL_VALIDATOR_H_

#include "engine/step/batch.h"

// Fills in the validator of a batch's env. Its observation is its last action, cast as the real env
// would get it. Its reward is 1 if that is float64 which the caller gave as float32, and otherwise
// 0. The batch must outlive it.
void shoal_make_validator(const shoal_batch* batch, shoal_env* validator);

#endif  // SHOAL_ENGINE_POOL_VALIDATOR_H_
