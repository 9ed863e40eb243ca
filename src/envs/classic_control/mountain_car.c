// MountainCar: drive an underpowered car out of a valley, by rocking it back and forth. Reference:
// Gymnasium's MountainCarEnv.

#include "envs/classic_control/mountain_car.h"

enum { FORCE = OWN_OPTIONS };

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  reset_car(data, row, options);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, param_source params) {
  shoal_lanes position = shoal_load(data->state[POSITION], env);
  shoal_lanes velocity = shoal_load(data->state[VELOCITY], env);
  shoal_lanes throttle = shoal_load_int32(io->action, row) - 1;

  // accelerate and move; hitting the left wall sets the velocity to 0
  shoal_lanes wall = param(params, MIN_POSITION);
  velocity += throttle * param(params, FORCE) - param(params, GRAVITY) * shoal_cos(3 * position);
  velocity = shoal_clip_lanes(velocity, -param(params, MAX_SPEED), param(params, MAX_SPEED));
  position = shoal_clip_lanes(position + velocity, wall, param(params, MAX_POSITION));
  velocity = shoal_select((position == wall) & (velocity < 0), shoal_splat(0), velocity);
  shoal_store(data->state[POSITION], env, position);
  shoal_store(data->state[VELOCITY], env, velocity);

  shoal_mask arrived =
      (position >= param(params, GOAL_POSITION)) & (velocity >= param(params, GOAL_VELOCITY));
  shoal_store(io->reward, row, shoal_splat(-1));
  shoal_store_flags(io->terminated, row, arrived);
}

DEFINE_STEP()

#ifndef __CUDACC__
DEFINE_STATE_FIELD(VELOCITY + 1)

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  return set_bounds(car_bounds(options), layout, model, error);
}

// clang-format off
SHOAL_ENV(
    .layout.state = {{"position", SHOAL_FLOAT64}, {"velocity", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 3},
    .layout.fields = fields,
    .options = {CAR_OPTIONS(0.5), PARAM("force", 0.001)},
    .reset_options = START_BOUNDS(-0.6, -0.4),
    .check_reset = check_start_bounds,
    .open = open_model,
    .close = free,
    .reset = reset,
    .step = step,
    .observe = observe,
    .get = get,
    .set = set,
    .is_portable = true,
    .step_nanos = 16.0 / SHOAL_LANES,
    .reset_erases_step = true,
);
// clang-format on
#endif
