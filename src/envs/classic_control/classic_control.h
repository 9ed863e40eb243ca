// What the classic-control envs share.
//
// Their arithmetic keeps Gymnasium's order of operations and, where NumPy 2 works in float32, its
// roundings. These systems are unstable, so a last-place difference grows into another episode.

#ifndef SHOAL_ENVS_CLASSIC_CONTROL_H_
#define SHOAL_ENVS_CLASSIC_CONTROL_H_

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/lanes_math.h"

// The largest bound on a starting state; the distance between two such bounds is still finite.
#define WIDEST_START 1e300

// The reset options of an env whose starting state is drawn between two bounds.
enum { LOW, HIGH };
#define START_BOUNDS(low, high) \
  { {"low", low, -WIDEST_START, WIDEST_START}, {"high", high, -WIDEST_START, WIDEST_START}, }

static inline shoal_status check_start_bounds(const shoal_option* options, shoal_error* error) {
  if (options[LOW].number <= options[HIGH].number) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "reset option low (%g) is above high (%g)",
                    options[LOW].number, options[HIGH].number);
}

static inline double draw_start(shoal_random* random, const shoal_option* options) {
  return shoal_random_uniform(random, options[LOW].number, options[HIGH].number);
}

// Sets one env's value in a float64 column.
static inline void set_state(const shoal_data* data, int column, size_t row, double value) {
  ((double*)data->state[column])[row] = value;
}

#endif  // SHOAL_ENVS_CLASSIC_CONTROL_H_
