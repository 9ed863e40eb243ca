// A pure env's calls, as XLA custom calls. Every buffer starts with the same env
// axes, of which there may be any number. The attribute "env" holds the env's key.
//
//             operands                  results
//   reset     keys, extras              state, outputs, and faults if there are extras
//             state, keys, extras       the same, if the first extra is 'm'
//   step      state, actions, extras    state, a timestep, faults
//   observe   state                     outputs
//   get       state                     one field's values
//   set       state, fields' values     state, faults
//
// The state is a buffer per column, with 64-bit values as a last axis of two uint32. Keys are one
// to four uint32. The attribute "extras" has a letter for each further operand: 'k' for keys, 'l'
// for int32 time limits, 'm' for a reset's mask, 'A' + i for option i, and '0' + i for array param
// i. Params are floats, or float64 as a last axis of two uint32, as a field's values may be too.
// The attribute "options" has a reset's options (option_text.h), or the names of the fields, one on
// each line.
//
// With the attribute "sparse_finals", a step may leave the final outputs unwritten in the rows
// whose episodes go on. They equal the outputs there, so the program selects them, if it reads them
// at all.
//
// Wrappers share statistics over as many of the last env axes as the attribute "shared_axes" says.
// A resident reset or step that shares has one more result, as room for the reduction.
//
// The resident targets are the same on the CPU. On a GPU they launch the kernel that the call
// carries, in place of bringing the arrays to the host.

#ifndef SHOAL_XLA_PURE_TARGETS_H_
#define SHOAL_XLA_PURE_TARGETS_H_

#include "xla/frame.h"

extern const shoal_xla_target shoal_pure_reset_target, shoal_pure_step_target,
    shoal_pure_observe_target, shoal_pure_get_target, shoal_pure_set_target;
extern const shoal_xla_target shoal_resident_reset_target, shoal_resident_step_target,
    shoal_resident_observe_target;

#endif  // SHOAL_XLA_PURE_TARGETS_H_
