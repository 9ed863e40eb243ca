// A pure env: a model, and calls on state that the caller owns. They never fail on a value.
//
// Any number of threads may call at once.

#ifndef SHOAL_ENGINE_PURE_H_
#define SHOAL_ENGINE_PURE_H_

#include <stdatomic.h>

#include "engine/snapshot.h"

enum { SHOAL_SPARE_CREWS = 32 };

typedef struct shoal_pure {
  shoal_batch batch;
  _Atomic(struct shoal_crew*) crews[SHOAL_SPARE_CREWS];  // work spaces that no call is using
} shoal_pure;

// Every array has `rows`, and is aligned.
typedef struct shoal_pure_call {
  size_t rows;
  const void* old_state[SHOAL_MAX_COLUMNS];  // any bytes; for a step alone, and may be `state`
  void* state[SHOAL_MAX_COLUMNS];
  const uint32_t* keys;  // a seed for any reset; a step may leave them out
  size_t key_words;      // 1 to 4, the lowest first
  shoal_timestep out;

  // for a step
  shoal_array actions;
  const int32_t* limits;                 // optional
  shoal_array params[SHOAL_MAX_FIELDS];  // by option; optional
} shoal_pure_call;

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

#endif  // SHOAL_ENGINE_PURE_H_
