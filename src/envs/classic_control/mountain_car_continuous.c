// MountainCarContinuous: the same valley with a throttle that costs fuel. Reference: Gymnasium's
// Continuous_MountainCarEnv.
//
// The reference mixes Python floats with NumPy scalars, so its precision varies. Its state is
// float64 after a reset and float32 after a step, and a clipped value becomes a Python float.

#include "envs/classic_control/mountain_car.h"

enum { IS_FLOAT32 = VELOCITY + 1 };
enum { POWER = OWN_OPTIONS, MIN_ACTION, MAX_ACTION };

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  park(data, row, options);
  set_state(data, IS_FLOAT32, row, 0);
}

SHOAL_INLINE shoal_lanes round_where(shoal_mask mask, shoal_lanes x) {
  return shoal_select(mask, shoal_round_float32(x), x);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, constants own) {
  shoal_lanes position = shoal_load(data->state[POSITION], env);
  shoal_lanes velocity = shoal_load(data->state[VELOCITY], env);
  shoal_mask narrow = shoal_load(data->state[IS_FLOAT32], env) != 0;
  shoal_lanes action = shoal_load_float32(io->action, row);

  // accelerate: in float32 unless the action had to be clipped
  shoal_lanes power = param(own, POWER);
  shoal_lanes slope = param(own, GRAVITY) * shoal_cos(round_where(narrow, 3 * position));
  shoal_lanes within =
      shoal_round_float32(action * shoal_round_float32(power)) - shoal_round_float32(slope);
  shoal_mask is_low = action < shoal_round_float32(param(own, MIN_ACTION));
  shoal_mask is_within = ~is_low & (action <= shoal_round_float32(param(own, MAX_ACTION)));
  shoal_lanes clipped =
      shoal_select(is_low, param(own, MIN_ACTION), param(own, MAX_ACTION)) * power - slope;
  shoal_lanes gain = round_where(narrow | is_within, shoal_select(is_within, within, clipped));
  velocity = round_where(narrow, velocity + gain);

  // move; the left wall stops the car dead
  shoal_lanes max_speed = param(own, MAX_SPEED);
  shoal_mask too_fast = shoal_abs(velocity) > round_where(narrow, max_speed);
  velocity = shoal_select(too_fast, shoal_select(velocity < 0, -max_speed, max_speed), velocity);
  position = round_where(narrow, position + round_where(narrow, velocity));
  shoal_mask too_far = position > round_where(narrow, param(own, MAX_POSITION));
  shoal_mask at_wall = position <= round_where(narrow, param(own, MIN_POSITION));
  position = shoal_select(too_far, param(own, MAX_POSITION), position);
  position = shoal_select(at_wall, param(own, MIN_POSITION), position);
  velocity = shoal_select(at_wall & (velocity < 0), shoal_splat(0), velocity);
  shoal_store(data->state[POSITION], env, shoal_round_float32(position));
  shoal_store(data->state[VELOCITY], env, shoal_round_float32(velocity));
  shoal_store(data->state[IS_FLOAT32], env, shoal_splat(1));

  // fuel is paid for on the action as given
  shoal_mask arrived = (position >= round_where(narrow & ~too_far, param(own, GOAL_POSITION))) &
                       (velocity >= round_where(narrow & ~too_fast, param(own, GOAL_VELOCITY)));
  shoal_lanes prize = shoal_select(arrived, shoal_splat(100), shoal_splat(0));
  shoal_store(io->reward, row, prize - action * action * 0.1);
  shoal_store_flags(io->terminated, row, arrived);
}

STEP_SWEEP(shoal_mountain_car_continuous)

#ifndef __CUDACC__
static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  bounds own = valley_bounds(options);
  own.action_low[0] = options[MIN_ACTION].number;
  own.action_high[0] = options[MAX_ACTION].second;
  return keep_bounds(own, layout, model, error);
}

const shoal_env SHOAL_VARIANT(shoal_mountain_car_continuous) = {
    .layout.state = {{"position", SHOAL_FLOAT64},
                     {"velocity", SHOAL_FLOAT64},
                     {"is_float32", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}}},
    .layout.action = {"action", SHOAL_FLOAT32, {1}},
    .options = {VALLEY_OPTIONS(0.45), PARAM("power", 0.0015), PARAM("min_action", -1),
                PARAM("max_action", 1)},
    .reset_options = START_BOUNDS(-0.6, -0.4),
    .check_reset = check_start_bounds,
    .open = open_model,
    .close = free,
    .reset = reset,
    .step = step,
    .observe = observe,
    .is_portable = true,
    .source_ = "envs/classic_control/mountain_car_continuous.c",
    .step_nanos = 40.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
#endif
