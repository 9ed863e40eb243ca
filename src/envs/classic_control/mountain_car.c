// MountainCar: rock a weak car out of a valley. Reference: Gymnasium's MountainCarEnv.

#include "envs/classic_control/mountain_car.h"

#define FORCE 0.001
#define GOAL_POSITION 0.5

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  shoal_lanes position = shoal_load(data->state[POSITION], env);
  shoal_lanes velocity = shoal_load(data->state[VELOCITY], env);
  shoal_lanes throttle = shoal_load_int32(io->action, row) - 1;

  // drive; the left wall stops the car dead
  velocity += throttle * FORCE - GRAVITY * shoal_cos(3 * position);
  velocity = shoal_clip(velocity, -MAX_SPEED, MAX_SPEED);
  position = shoal_clip(position + velocity, MIN_POSITION, MAX_POSITION);
  velocity = shoal_select((position == MIN_POSITION) & (velocity < 0), shoal_splat(0), velocity);
  shoal_store(data->state[POSITION], env, position);
  shoal_store(data->state[VELOCITY], env, velocity);

  double goal_velocity = data->options[GOAL_VELOCITY].number;
  shoal_store(io->reward, row, shoal_splat(-1));
  shoal_store_flags(io->terminated, row, (position >= GOAL_POSITION) & (velocity >= goal_velocity));
}

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)

const shoal_env SHOAL_VARIANT(shoal_mountain_car) = {
    .layout.state = {{"position", SHOAL_FLOAT64}, {"velocity", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}, .low = obs_low, .high = obs_high}},
    .layout.action = {"action", SHOAL_INT32, .choices = 3},
    .options = {{"goal_velocity", 0}},
    .reset_options = START_BOUNDS(-0.6, -0.4),
    .check_reset = check_start_bounds,
    .reset = park,
    .step = step,
    .observe = observe,
    .step_nanos = 16.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
