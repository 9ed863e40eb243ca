// A pure env: a model, and calls on state that the caller owns. They never fail on a value.
//
// Any number of threads may call at once.

#ifndef SHOAL_ENGINE_PURE_PURE_H_
#define SHOAL_ENGINE_PURE_PURE_H_

#include <stdatomic.h>

#include "engine/pure/pure_spans.h"
#include "engine/step/snapshot.h"

enum { SHOAL_SPARE_CREWS = 32 };

typedef struct shoal_pure {
  shoal_batch batch;
  _Atomic(struct shoal_crew*) crews[SHOAL_SPARE_CREWS];  // work spaces that no call is using
} shoal_pure;

typedef shoal_status shoal_pure_fn(shoal_pure* pure, const shoal_pure_call* call,
                                   shoal_error* error);

// Opens the env of `desc`, whose number of envs means nothing here.
shoal_status shoal_pure_open(const shoal_pool_desc* desc, shoal_pure** pure, shoal_error* error);
void shoal_pure_close(shoal_pure* pure);

// These fail only for lack of memory. Observing only reads `state`, and writes only the outputs.
shoal_pure_fn shoal_pure_reset;
shoal_pure_fn shoal_pure_step;
shoal_pure_fn shoal_pure_observe;

// Fills `state` from a snapshot of `rows` envs, or of one.
shoal_status shoal_pure_restore(shoal_pure* pure, shoal_bytes snapshot, const shoal_pure_call* call,
                                shoal_error* error);

#endif  // SHOAL_ENGINE_PURE_PURE_H_
