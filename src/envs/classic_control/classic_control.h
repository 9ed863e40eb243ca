// What the classic-control envs share.
//
// Their arithmetic keeps Gymnasium's order of operations and, where NumPy 2 works in float32, its
// roundings. These systems are unstable, so a last-place difference grows into another episode.

#ifndef SHOAL_ENVS_CLASSIC_CONTROL_CLASSIC_CONTROL_H_
#define SHOAL_ENVS_CLASSIC_CONTROL_CLASSIC_CONTROL_H_

#include <stdlib.h>

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/lanes_math.h"

// The largest bound on a starting state; the distance between two such bounds is still finite.
#define WIDEST_START 1e300

// The reset options of an env whose starting state is drawn between two bounds.
enum { LOW, HIGH };
#define START_BOUNDS(low, high) \
  { {"low", low, -WIDEST_START, WIDEST_START}, {"high", high, -WIDEST_START, WIDEST_START}, }

static inline double draw_start(shoal_random* random, const shoal_option* options) {
  return shoal_random_uniform(random, options[LOW].number, options[HIGH].number);
}

// Sets one env's value in a float64 column.
static inline void set_state(const shoal_data* data, int column, size_t row, double value) {
  ((double*)data->state[column])[row] = value;
}

//-------------------------------------------- params ---------------------------------------------

// clang-format off
#define PARAM(name, preset) {name, preset, .is_param = true}
// clang-format on

// Where one set of lanes gets its physical constants.
typedef struct constants {
  const shoal_data* data;
  shoal_rows env;
  const shoal_option_spec* presets;  // if set, every param has this value, which the compiler knows
} constants;

SHOAL_INLINE shoal_lanes param(constants from, int index) {
  return from.presets ? shoal_splat(from.presets[index].preset)
                      : shoal_load_param(from.data, index, from.env);
}

// Defines `step` from `step_lanes`, in two copies, so that params cost nothing unless they are
// used. A GPU's kernel is compiled for its options, and needs only one.
#ifdef __CUDACC__
#define STEP_SWEEP(name)                                                                 \
  SHOAL_INLINE void varied_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, constants{data, env});                                \
  }                                                                                      \
  SHOAL_SWEEP(step, varied_lanes, const shoal_transition*)
#else
#define STEP_SWEEP(name)                                                                 \
  extern const shoal_env SHOAL_VARIANT(name);                                            \
  SHOAL_INLINE void preset_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, (constants){data, env, SHOAL_VARIANT(name).options}); \
  }                                                                                      \
  SHOAL_INLINE void varied_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, (constants){data, env});                              \
  }                                                                                      \
  SHOAL_SWEEP(step_preset, preset_lanes, const shoal_transition*)                        \
  SHOAL_SWEEP(step_varied, varied_lanes, const shoal_transition*)                        \
  static void step(const shoal_data* data, size_t first, size_t count,                   \
                   const shoal_transition* io) {                                         \
    (data->has_params ? step_varied : step_preset)(data, first, count, io);              \
  }
#endif

//-------------------------------------------- opening --------------------------------------------

#ifndef __CUDACC__
static inline shoal_status check_start_bounds(const shoal_option* options, shoal_error* error) {
  if (options[LOW].number <= options[HIGH].number) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "reset option low (%g) is above high (%g)",
                    options[LOW].number, options[HIGH].number);
}

// The model is only the spaces' bounds, which take in every env's params.
typedef struct bounds {
  double obs_low[6];
  double obs_high[6];
  double action_low[1];
  double action_high[1];
} bounds;

static inline shoal_status keep_bounds(bounds given, shoal_layout* layout, void** model,
                                       shoal_error* error) {
  shoal_field* obs = &layout->outputs[0];
  bool is_empty = given.action_low[0] > given.action_high[0];
  for (int i = 0; i < obs->shape[0]; i++) is_empty |= given.obs_low[i] > given.obs_high[i];
  if (is_empty) {
    return shoal_fail(
        error, SHOAL_BAD_VALUE,
        "the options leave a space empty: a max_ or a threshold is negative, or below its min_");
  }
  bounds* kept = *model = malloc(sizeof *kept);
  if (!kept) return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for the env's bounds");
  *kept = given;
  obs->low = kept->obs_low;
  obs->high = kept->obs_high;
  if (!layout->action.choices) {
    layout->action.low = kept->action_low;
    layout->action.high = kept->action_high;
  }
  return SHOAL_OK;
}
#endif

#endif  // SHOAL_ENVS_CLASSIC_CONTROL_CLASSIC_CONTROL_H_
