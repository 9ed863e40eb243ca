// Recomputing a task's outputs for a snapshot that was saved under other options.
//
// An env's state has the outputs of its last step, but not all that they came from: the action is
// gone, and so are the arrays that mj_step derived before it advanced the state. So a conversion
// fills those with NaN, and calls the task's `report` twice:
//
//   1. Under the snapshot's options. The recall functions copy the saved outputs back into the
//      arrays that they came from.
//   2. Under the new options. An output that still comes out as NaN keeps its saved value, so a
//   task
//      calls `depends_on` for each option that such a value would change with.
//
// A weight that differs between envs, in the snapshot or in the pool, counts as unchanged.
//
// The functions here do nothing in a reset or a step, when `s->replay` is NULL.

#ifndef SHOAL_ENVS_MUJOCO_CONVERT_H_
#define SHOAL_ENVS_MUJOCO_CONVERT_H_

#include "envs/migration.h"
#include "physics/sim/sim.h"

// The state of one env's conversion.
typedef struct sim_replay {
  const shoal_conversion* conversion;
  double* saved;  // the snapshot's outputs
  size_t num_saved;
  bool is_recalling;  // this is the first of the two calls
  double x_velocity;  // of the last step
  uint32_t refused;   // the mask of options that the outputs cannot be recomputed for
} sim_replay;

// The `history_` of every task.
extern const shoal_history shoal_gymnasium_history;

// Sets `count` values of the mjData from the saved outputs that `report` is about to write.
static inline void recall(const sim* s, const double* values, size_t count) {
  if (!s->replay || !s->replay->is_recalling) return;
  for (size_t i = 0; i < count && s->num_values + i < s->replay->num_saved; i++) {
    ((double*)values)[i] = s->replay->saved[s->num_values + i];
  }
}

// Like `recall`, for a value that was clipped to a range option. One that was saved at an end of
// the range is unknown if the new range reaches further.
static inline void recall_clipped(const sim* s, const double* value, int range) {
  if (!s->replay || !s->replay->is_recalling) return;
  recall(s, value, 1);
  const shoal_option* old = &s->options[range];
  const shoal_option* fresh = &s->replay->conversion->options[range];
  if ((*value <= old->number && fresh->number < old->number) ||
      (*value >= old->second && fresh->second > old->second)) {
    *(double*)value = NAN;
  }
}

// Refuses a change to an option if `value`, which depends on it, could not be recomputed.
static inline void depends_on(const sim* s, int option, double value) {
  if (s->replay && !s->replay->is_recalling && isnan(value)) s->replay->refused |= 1U << option;
}

// Returns the saved value of the next output, a product with the option `weight`, as it would be
// with the new weight. Returns NaN if a weight of 0 has lost the other factor.
double shoal_gymnasium_reweigh(const sim* s, int weight, shoal_dtype dtype);

#endif  // SHOAL_ENVS_MUJOCO_CONVERT_H_
