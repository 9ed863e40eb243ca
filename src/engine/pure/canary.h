// The bounds check of `shoal check`: it plays one env with canary bytes around each of its arrays,
// to see whether the env writes only where it should.

#ifndef SHOAL_ENGINE_PURE_CANARY_H_
#define SHOAL_ENGINE_PURE_CANARY_H_

#include "engine/step/batch.h"

// Takes a step for each row of `actions`, and if `renders`, also draws any frame after each. Fails
// with SHOAL_BAD_STATE, and says what the env did wrong, if it writes where it must not or leaves
// unwritten what it must write.
shoal_status shoal_play_with_canaries(const shoal_batch* batch, shoal_array actions, bool renders,
                                      shoal_error* error);

#endif  // SHOAL_ENGINE_PURE_CANARY_H_
