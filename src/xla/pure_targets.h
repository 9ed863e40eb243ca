// A pure env's reset, step and observe, as XLA custom calls. Every buffer starts with the same env
// axes, of which there may be any number. The attribute "env" holds the recipe.
//
//             operands                  results
//   reset     keys                      state, outputs
//   step      state, actions, extras    state, a timestep, faults
//   observe   state                     outputs
//
// The state is a buffer per column, with 64-bit values as a last axis of two uint32. Keys are one
// to four uint32. The attribute "extras" has a letter for each further operand: 'k' for keys, 'l'
// for int32 time limits, and 'A' + i for option i, as floats or as a float64 in two uint32.

#ifndef SHOAL_XLA_PURE_TARGETS_H_
#define SHOAL_XLA_PURE_TARGETS_H_

#include "xla/frame.h"

// Returns the target for "pure_reset", "pure_step" or "pure_observe", and NULL for anything else.
const shoal_xla_target* shoal_pure_target(const char* call);

#endif  // SHOAL_XLA_PURE_TARGETS_H_
