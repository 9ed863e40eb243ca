// A validator: an env that refuses just the calls that another would, and does no work. With one, a
// caller can check a call before it goes to envs that are elsewhere.

#ifndef SHOAL_ENGINE_POOL_VALIDATOR_H_
#define SHOAL_ENGINE_POOL_VALIDATOR_H_

#include "engine/step/batch.h"

// Its observation is its last action, as the env would have got it. The batch must outlive it.
void shoal_make_validator(const shoal_batch* batch, shoal_env* validator);

#endif  // SHOAL_ENGINE_POOL_VALIDATOR_H_
