// A hosted env: one whose objects live in an interpreter, such as a Gymnasium env in Python.
//
// To the engine it is a shoal_env whose state columns hold only its latest outputs, and whose
// `reset` and `step` call the interpreter. So the episode rules and the wrappers serve it as they
// do any other. What differs is this:
//
//   - Only the thread that makes a call runs its functions, as they may block.
//   - A failure is an error, not a warning. The host keeps the cause, and `explain` gives it.
//   - It declares its arrays here, as a shoal_layout cannot describe every space of Gymnasium's.
//   - It gets a seed only when a caller gives one.

#ifndef SHOAL_ENGINE_MODEL_HOST_H_
#define SHOAL_ENGINE_MODEL_HOST_H_

#include "engine/model/array_spec.h"
#include "shoal/env.h"

// The env's functions get this as their model.
typedef struct shoal_host_ {
  const shoal_array_spec* outputs;
  size_t num_outputs;
  shoal_array_spec action;          // if it is discrete or packs `actions`, it has `each_choices`
  const shoal_array_spec* actions;  // the fields of a Tuple or a Dict
  size_t num_actions;

  // Does for one row what the pool's caller has asked of the host, such as calling a method.
  void (*call)(const shoal_data* data, size_t row);

  // Says why a row's last reset or step failed. If its results are dropped, only an exception that
  // nobody has seen counts, and otherwise the cause is empty.
  void (*explain)(const struct shoal_host_* host, size_t row, bool is_dropped, shoal_error* cause);
} shoal_host;

#endif  // SHOAL_ENGINE_MODEL_HOST_H_
