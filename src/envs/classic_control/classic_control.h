// The shared code of the classic-control envs, which follow gymnasium.envs.classic_control.
//
// An env's state is a few float64 columns. Its file defines `step_lanes` and `observe_lanes`, which
// work on one SIMD vector of envs, a lane each (shoal/lanes.h). In both, `env` selects rows of the
// state, and `row` selects rows of the caller's arrays. Each file is compiled once per instruction
// set, and again as CUDA for a GPU, without the parts inside #ifndef __CUDACC__.
//
// A physical constant is a param: an option that may differ from env to env. Read it with `param`.
//
// The arithmetic keeps Gymnasium's order of operations and, where NumPy 2 works in float32, its
// roundings. These systems are unstable, so a difference in the last bit grows into another
// episode.

#ifndef SHOAL_ENVS_CLASSIC_CONTROL_CLASSIC_CONTROL_H_
#define SHOAL_ENVS_CLASSIC_CONTROL_CLASSIC_CONTROL_H_

#include <stdlib.h>

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/lanes_math.h"

// The largest magnitude of a bound on the initial state. It keeps high - low finite.
#define MAX_START_BOUND 1e300

// The reset options of an env whose initial state is drawn uniformly between two bounds.
enum { LOW, HIGH };
#define START_BOUNDS(low, high)                            \
  {                                                        \
    {"low", low, -MAX_START_BOUND, MAX_START_BOUND},       \
        {"high", high, -MAX_START_BOUND, MAX_START_BOUND}, \
  }

static inline double draw_start(shoal_random* random, const shoal_option* options) {
  return shoal_random_uniform(random, options[LOW].number, options[HIGH].number);
}

// Get and set one env's value in a float64 column.
static inline double get_state(const shoal_data* data, int column, size_t row) {
  return ((const double*)data->state[column])[row];
}

static inline void set_state(const shoal_data* data, int column, size_t row, double value) {
  ((double*)data->state[column])[row] = value;
}

//-------------------------------------------- params ---------------------------------------------

// The specs of params, with their defaults: any number, a limit on a magnitude, and a lower bound
// that may not exceed the param at the index `upper`. The last two keep the spaces from being
// empty.
// clang-format off
#define PARAM(name, preset) {name, preset, .is_param = true}
#define LIMIT(name, preset) {name, preset, 0, INFINITY, .is_param = true}
#define LOWER(name, preset, upper) {name, preset, .is_param = true, .at_most_ = (upper) + 1}
// clang-format on

// Where `param` reads the params of one vector of envs.
typedef struct param_source {
  const shoal_data* data;
  shoal_rows env;
  const shoal_option_spec* presets;  // if set, the defaults apply, as compile-time constants
} param_source;

// Returns the param at an option's index, for each lane.
SHOAL_INLINE shoal_lanes param(param_source from, int index) {
  return from.presets ? shoal_splat(from.presets[index].preset)
                      : shoal_load_param(from.data, index, from.env);
}

// Rounds a term that the reference computes in the dtype of its action.
SHOAL_INLINE shoal_lanes round_as_action(const shoal_transition* io, shoal_lanes x) {
  return io->was_float32_ ? shoal_round_float32(x) : x;
}

// Defines `step` from `step_lanes`. On a CPU it has two specializations, with the defaults folded
// in and with the params loaded, so that params cost nothing unless they are used. A GPU's kernel
// is compiled for its options, and needs only one.
#ifdef __CUDACC__
#define DEFINE_STEP()                                                                    \
  SHOAL_INLINE void varied_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, param_source{data, env});                             \
  }                                                                                      \
  SHOAL_SWEEP(step, varied_lanes, const shoal_transition*)
#else
#define DEFINE_STEP()                                                                    \
  extern const shoal_env SHOAL_BUILT_IN_;                                                \
  SHOAL_INLINE void preset_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, (param_source){data, env, SHOAL_BUILT_IN_.options});  \
  }                                                                                      \
  SHOAL_INLINE void varied_lanes(const shoal_data* data, shoal_rows env, shoal_rows row, \
                                 const shoal_transition* io) {                           \
    step_lanes(data, env, row, io, (param_source){data, env});                           \
  }                                                                                      \
  SHOAL_SWEEP(step_preset, preset_lanes, const shoal_transition*)                        \
  SHOAL_SWEEP(step_varied, varied_lanes, const shoal_transition*)                        \
  static void step(const shoal_data* data, size_t first, size_t count,                   \
                   const shoal_transition* io) {                                         \
    (data->has_params ? step_varied : step_preset)(data, first, count, io);              \
  }
#endif

//------------------------------------------ named state ------------------------------------------

// Defines `fields`, `get` and `set` for the reference's `state`, which is the first `count`
// columns.
#define DEFINE_STATE_FIELD(count)                                                             \
  static const shoal_field fields[] = {{"state", SHOAL_FLOAT64, {count}}, {NULL}};            \
  static void get(const shoal_data* data, size_t row, size_t field, void* value) {            \
    (void)field;                                                                              \
    for (int i = 0; i < (count); i++) ((double*)value)[i] = get_state(data, i, row);          \
  }                                                                                           \
  static void set(const shoal_data* data, size_t row, const void* const* values) {            \
    for (int i = 0; i < (count); i++) set_state(data, i, row, ((const double*)values[0])[i]); \
  }

//-------------------------------------------- opening --------------------------------------------

#ifndef __CUDACC__
static inline shoal_status check_start_bounds(const shoal_option* options, shoal_error* error) {
  if (options[LOW].number <= options[HIGH].number) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "reset option low (%g) is above high (%g)",
                    options[LOW].number, options[HIGH].number);
}

// The bounds of the observation and action spaces, wide enough for every env's params. They are all
// that these envs keep in their model.
typedef struct bounds {
  double obs_low[6];
  double obs_high[6];
  double action_low[1];
  double action_high[1];
} bounds;

// Copies the bounds into a new model, and points the layout at them.
static inline shoal_status set_bounds(bounds given, shoal_layout* layout, void** model,
                                      shoal_error* error) {
  shoal_field* obs = &layout->outputs[0];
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
