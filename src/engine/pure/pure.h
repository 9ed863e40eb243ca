// A pure env: reset, step and observe as functions of state that the caller owns.
//
// This is what shoal.jax runs. XLA owns the state's columns and passes them to each call, so the
// env holds only its constant batch and some spare scratch memory. A call never fails on a value:
// an env with a bad action gets a fault code, and keeps its state. Any number of threads may call
// at once, without a lock.

#ifndef SHOAL_ENGINE_PURE_PURE_H_
#define SHOAL_ENGINE_PURE_PURE_H_

#include <stdatomic.h>

#include "engine/pure/pure_spans.h"
#include "engine/step/fields.h"
#include "engine/step/snapshot.h"

enum { SHOAL_SPARE_SETS = 32 };

typedef struct shoal_pure {
  shoal_batch batch;
  _Atomic(struct shoal_workspace_set*) spare_sets[SHOAL_SPARE_SETS];  // those not in use
} shoal_pure;

typedef shoal_status shoal_pure_fn(shoal_pure* pure, const shoal_pure_call* call,
                                   shoal_error* error);

// Opens the env of `desc`, whose num_envs is ignored.
shoal_status shoal_pure_open(const shoal_pool_desc* desc, shoal_pure** pure, shoal_error* error);
void shoal_pure_close(shoal_pure* pure);

// The three calls, which fail only for lack of memory. Observing reads `state`, and writes only the
// outputs.
shoal_pure_fn shoal_pure_reset;
shoal_pure_fn shoal_pure_step;
shoal_pure_fn shoal_pure_observe;

// Writes every env's value of a field, from `state`. If `narrow`, 64-bit values become 32-bit ones.
shoal_status shoal_pure_get(shoal_pure* pure, const shoal_pure_call* call,
                            const shoal_named_field* field, void* values, shoal_error* error);

// Makes `state` the `old_state` with new values. An env that cannot take its own has a fault, and
// keeps its state.
shoal_status shoal_pure_set(shoal_pure* pure, const shoal_pure_call* call,
                            const shoal_assignment* assignment, shoal_error* error);

// Fills `state` from a snapshot of `rows` envs, or of one.
shoal_status shoal_pure_restore(shoal_pure* pure, shoal_bytes snapshot, const shoal_pure_call* call,
                                shoal_error* error);

#endif  // SHOAL_ENGINE_PURE_PURE_H_
