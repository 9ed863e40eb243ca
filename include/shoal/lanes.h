// Portable SIMD: write an env once, and step as many envs at a time as a vector register holds.
//
// shoal_lanes holds SHOAL_LANES doubles, one per env; a thread of a CUDA kernel has one. The usual
// operators work on it, also with a plain number on one side, and SHOAL_LANE picks out a lane.
// Comparing gives a shoal_mask, which takes &, | and ~. Every width gives the same bits, provided
// that the file is compiled with -ffp-contract=off and without fast-math.

#ifndef SHOAL_LANES_H_
#define SHOAL_LANES_H_

#include <string.h>

#include "shoal/env.h"

#define SHOAL_INLINE static inline __attribute__((always_inline))

// The consecutive rows that a vector's lanes map to.
typedef struct shoal_rows {
  size_t first;
  size_t count;  // SHOAL_LANES, or fewer at the end of a range
} shoal_rows;

// Both headers define the same functions. lanes_vector.h documents them.
#ifdef __CUDACC__
#include "shoal/lanes_scalar.h"
#else
#include "shoal/lanes_vector.h"
#endif

// Clamps `x` to the bounds. NaN passes through, as in numpy.clip.
SHOAL_INLINE shoal_lanes shoal_clip_lanes(shoal_lanes x, shoal_lanes low, shoal_lanes high) {
  x = shoal_select(x < low, low, x);
  return shoal_select(x > high, high, x);
}

// Loads the option `index`, which is a param: its per-env values if it has any, or else the value
// that all envs share.
SHOAL_INLINE shoal_lanes shoal_load_param(const shoal_data* data, int index, shoal_rows at) {
  return data->params[index] ? shoal_load(data->params[index], at)
                             : shoal_splat(data->options[index].number);
}

//---------------------------------------- looping over rows --------------------------------------

// Defines `name`, a step or observe function for shoal_env, from one that handles a vector of envs:
//
//   SHOAL_INLINE void lanes(const shoal_data* data, shoal_rows env, shoal_rows row, Arrays arrays)
//
// where `env` indexes the state and `row` the call's own arrays. `lanes` is inlined twice, for full
// vectors and for the remainder, so that in the main loop every test of `count` is folded away.
// NOLINTBEGIN(bugprone-macro-parentheses): Arrays is a type
#define SHOAL_SWEEP(name, lanes, Arrays)                                        \
  static void name(const shoal_data* restrict data, size_t first, size_t count, \
                   Arrays restrict arrays) {                                    \
    size_t row = 0;                                                             \
    for (; row + SHOAL_LANES <= count; row += SHOAL_LANES) {                    \
      shoal_rows env_at = {first + row, SHOAL_LANES};                           \
      shoal_rows row_at = {row, SHOAL_LANES};                                   \
      lanes(data, env_at, row_at, arrays);                                      \
    }                                                                           \
    if (row < count) {                                                          \
      shoal_rows env_at = {first + row, count % SHOAL_LANES};                   \
      shoal_rows row_at = {row, count % SHOAL_LANES};                           \
      lanes(data, env_at, row_at, arrays);                                      \
    }                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SHOAL_LANES_H_
