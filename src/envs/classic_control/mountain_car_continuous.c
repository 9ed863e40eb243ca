// MountainCarContinuous: drive an underpowered car out of a valley, with a continuous force that
// has a quadratic cost. Reference: Gymnasium's Continuous_MountainCarEnv.
//
// The reference mixes Python floats with NumPy scalars, so its precision varies. Its state is
// float64 after a reset and float32 after a step, a float64 action widens what it
// touches, and a clipped value becomes a Python float. The `narrow_` masks mark what is float32.

#include "envs/classic_control/mountain_car.h"

enum { IS_FLOAT32 = VELOCITY + 1 };  // a column: 1 once the reference's state would be float32
enum { POWER = OWN_OPTIONS, MIN_ACTION, MAX_ACTION };

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  reset_car(data, row, options);
  set_state(data, IS_FLOAT32, row, 0);
}

SHOAL_INLINE shoal_lanes round_float32_if(shoal_mask mask, shoal_lanes x) {
  return shoal_select(mask, shoal_round_float32(x), x);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, param_source params) {
  shoal_lanes position = shoal_load(data->state[POSITION], env);
  shoal_lanes velocity = shoal_load(data->state[VELOCITY], env);
  shoal_mask is_float32 = shoal_load(data->state[IS_FLOAT32], env) != 0;
  shoal_lanes action = shoal_load(io->action, row);

  // accelerate: in the action's dtype, unless the action had to be clipped
  shoal_lanes power = param(params, POWER);
  shoal_lanes slope =
      param(params, GRAVITY) * shoal_cos(round_float32_if(is_float32, 3 * position));
  shoal_lanes unclipped = round_as_action(
      io, round_as_action(io, action * round_as_action(io, power)) - round_as_action(io, slope));
  shoal_mask is_low = action < round_as_action(io, param(params, MIN_ACTION));
  shoal_mask is_within = ~is_low & (action <= round_as_action(io, param(params, MAX_ACTION)));
  shoal_lanes clipped =
      shoal_select(is_low, param(params, MIN_ACTION), param(params, MAX_ACTION)) * power - slope;
  shoal_lanes acceleration =
      shoal_select(is_within, unclipped, round_float32_if(is_float32, clipped));
  shoal_mask narrow_velocity = io->was_float32_ ? is_float32 : is_float32 & ~is_within;
  velocity = round_float32_if(narrow_velocity, velocity + acceleration);

  // move; hitting the left wall sets the velocity to 0
  shoal_lanes max_speed = param(params, MAX_SPEED);
  shoal_mask too_fast = shoal_abs(velocity) > round_float32_if(narrow_velocity, max_speed);
  velocity = shoal_select(too_fast, shoal_select(velocity < 0, -max_speed, max_speed), velocity);
  shoal_mask narrow_position = narrow_velocity | (is_float32 & too_fast);
  position =
      round_float32_if(narrow_position, position + round_float32_if(narrow_position, velocity));
  shoal_mask too_far = position > round_float32_if(narrow_position, param(params, MAX_POSITION));
  shoal_mask at_wall = position <= round_float32_if(narrow_position, param(params, MIN_POSITION));
  position = shoal_select(too_far, param(params, MAX_POSITION), position);
  position = shoal_select(at_wall, param(params, MIN_POSITION), position);
  velocity = shoal_select(at_wall & (velocity < 0), shoal_splat(0), velocity);
  shoal_store(data->state[POSITION], env, shoal_round_float32(position));
  shoal_store(data->state[VELOCITY], env, shoal_round_float32(velocity));
  shoal_store(data->state[IS_FLOAT32], env, shoal_splat(1));

  // the control cost is that of the action before clipping
  shoal_mask arrived =
      (position >= round_float32_if(narrow_position & ~too_far, param(params, GOAL_POSITION))) &
      (velocity >= round_float32_if(narrow_velocity & ~too_fast, param(params, GOAL_VELOCITY)));
  shoal_lanes goal_reward = shoal_select(arrived, shoal_splat(100), shoal_splat(0));
  shoal_store(io->reward, row, goal_reward - action * action * 0.1);
  shoal_store_flags(io->terminated, row, arrived);
}

DEFINE_STEP()

#ifndef __CUDACC__
DEFINE_STATE_FIELD(VELOCITY + 1)

// A new state is float64, as after a reset. The one that the env has already keeps its precision.
static void set_as_float64(const shoal_data* data, size_t row, const void* const* values) {
  const double* state = values[0];
  bool is_same = state[POSITION] == get_state(data, POSITION, row) &&
                 state[VELOCITY] == get_state(data, VELOCITY, row);
  if (!is_same) set_state(data, IS_FLOAT32, row, 0);
  set(data, row, values);
}

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  bounds spaces = car_bounds(options);
  spaces.action_low[0] = options[MIN_ACTION].number;
  spaces.action_high[0] = options[MAX_ACTION].second;
  return set_bounds(spaces, layout, model, error);
}

// clang-format off
SHOAL_ENV(
    .layout.state = {{"position", SHOAL_FLOAT64},
                     {"velocity", SHOAL_FLOAT64},
                     {"is_float32", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}}},
    .layout.action = {"action", SHOAL_FLOAT32, {1}},
    .layout.fields = fields,
    .options = {CAR_OPTIONS(0.45), PARAM("power", 0.0015),
                LOWER("min_action", -1, MAX_ACTION), PARAM("max_action", 1)},
    .reset_options = START_BOUNDS(-0.6, -0.4),
    .check_reset = check_start_bounds,
    .open = open_model,
    .close = free,
    .reset = reset,
    .step = step,
    .observe = observe,
    .get = get,
    .set = set_as_float64,
    .is_portable = true,
    .step_nanos = 40.0 / SHOAL_LANES,
    .reset_erases_step = true,
    .takes_doubles_ = true,
);
// clang-format on
#endif
