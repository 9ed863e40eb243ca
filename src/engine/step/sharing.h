// The reduction of moments.h on the host's threads, between a call's changes and its report.

#ifndef SHOAL_ENGINE_STEP_SHARING_H_
#define SHOAL_ENGINE_STEP_SHARING_H_

#include "engine/step/moments.h"

// Works out the moments of each of `groups` groups of `envs`, for one normaliser that is shared.
void shoal_share(const shoal_batch* batch, const shoal_sharing* sharing, size_t which,
                 size_t groups, shoal_selection envs, int max_threads);

#endif  // SHOAL_ENGINE_STEP_SHARING_H_
