// MountainCarContinuous: the same valley with a throttle that costs fuel. Reference: Gymnasium's
// Continuous_MountainCarEnv.
//
// The reference mixes Python floats with NumPy scalars, so its precision varies. Its state is
// float64 after a reset and float32 after a step, and a clipped value becomes a Python float.

#include "envs/classic_control/mountain_car.h"

#define POWER 0.0015
#define GOAL_POSITION 0.45

enum { IS_FLOAT32 = VELOCITY + 1 };

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  park(data, row, options);
  set_state(data, IS_FLOAT32, row, 0);
}

SHOAL_INLINE shoal_lanes round_where(shoal_mask mask, shoal_lanes x) {
  return shoal_select(mask, shoal_round_float32(x), x);
}

SHOAL_INLINE shoal_lanes constant_as(shoal_mask is_float32, double value) {
  return shoal_select(is_float32, shoal_splat((float)value), shoal_splat(value));
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  shoal_lanes position = shoal_load(data->state[POSITION], env);
  shoal_lanes velocity = shoal_load(data->state[VELOCITY], env);
  shoal_mask narrow = shoal_load(data->state[IS_FLOAT32], env) != 0;
  shoal_lanes action = shoal_load_float32(io->action, row);

  // accelerate: in float32 unless the action had to be clipped
  shoal_lanes slope = GRAVITY * shoal_cos(round_where(narrow, 3 * position));
  shoal_lanes within = shoal_round_float32(action * (float)POWER) - shoal_round_float32(slope);
  shoal_lanes clipped = shoal_clip(action, -1, 1) * POWER - slope;
  shoal_mask is_within = shoal_abs(action) <= 1;
  shoal_lanes gain = round_where(narrow | is_within, shoal_select(is_within, within, clipped));
  velocity = round_where(narrow, velocity + gain);

  // move; the left wall stops the car dead
  shoal_mask too_fast = shoal_abs(velocity) > constant_as(narrow, MAX_SPEED);
  velocity = shoal_select(too_fast, shoal_clip(velocity, -MAX_SPEED, MAX_SPEED), velocity);
  position = round_where(narrow, position + round_where(narrow, velocity));
  position = shoal_clip(position, MIN_POSITION, MAX_POSITION);
  velocity = shoal_select((position == MIN_POSITION) & (velocity < 0), shoal_splat(0), velocity);
  shoal_store(data->state[POSITION], env, shoal_round_float32(position));
  shoal_store(data->state[VELOCITY], env, shoal_round_float32(velocity));
  shoal_store(data->state[IS_FLOAT32], env, shoal_splat(1));

  // fuel is paid for on the action as given
  shoal_lanes goal_velocity = constant_as(narrow & ~too_fast, data->options[GOAL_VELOCITY].number);
  shoal_mask arrived =
      (position >= constant_as(narrow, GOAL_POSITION)) & (velocity >= goal_velocity);
  shoal_lanes prize = shoal_select(arrived, shoal_splat(100), shoal_splat(0));
  shoal_store(io->reward, row, prize - action * action * 0.1);
  shoal_store_flags(io->terminated, row, arrived);
}

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)

static const double action_low[] = {-1};
static const double action_high[] = {1};

const shoal_env SHOAL_VARIANT(shoal_mountain_car_continuous) = {
    .layout.state = {{"position", SHOAL_FLOAT64},
                     {"velocity", SHOAL_FLOAT64},
                     {"is_float32", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}, .low = obs_low, .high = obs_high}},
    .layout.action = {"action", SHOAL_FLOAT32, {1}, .low = action_low, .high = action_high},
    .options = {{"goal_velocity", 0}},
    .reset_options = START_BOUNDS(-0.6, -0.4),
    .check_reset = check_start_bounds,
    .reset = reset,
    .step = step,
    .observe = observe,
    .step_nanos = 40.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
