// Pendulum: swing a rod up with a limited torque, and hold it upright. Reference: Gymnasium's
// PendulumEnv.

#include "envs/classic_control/classic_control.h"

// The state columns. THETA is in radians from upright. LAST_TORQUE is only for the renderer, and is
// NaN after a reset.
enum { THETA, THETA_DOT, LAST_TORQUE };
enum { GRAVITY, VERSION, MASS, LENGTH, DT, MAX_SPEED, MAX_TORQUE };
enum { X_INIT, Y_INIT };  // reset options: the largest initial angle and angular velocity

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  double angle = options[X_INIT].number;
  double speed = options[Y_INIT].number;
  set_state(data, THETA, row, shoal_random_uniform(&data->random[row], -angle, angle));
  set_state(data, THETA_DOT, row, shoal_random_uniform(&data->random[row], -speed, speed));
  set_state(data, LAST_TORQUE, row, NAN);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, param_source params) {
  shoal_lanes theta = shoal_load(data->state[THETA], env);
  shoal_lanes theta_dot = shoal_load(data->state[THETA_DOT], env);
  shoal_lanes limit = round_as_action(io, param(params, MAX_TORQUE));
  shoal_lanes torque = shoal_clip_lanes(shoal_load(io->action, row), -limit, limit);

  // the cost is that of the state before the step; terms in the action alone have its dtype
  shoal_lanes angle = shoal_wrap_angle(theta);
  shoal_lanes weight = round_as_action(io, shoal_splat(0.001));
  shoal_lanes control_cost = round_as_action(io, weight * round_as_action(io, torque * torque));
  shoal_store(io->reward, row, -(angle * angle + 0.1 * (theta_dot * theta_dot) + control_cost));
  shoal_mask never = {0};
  shoal_store_flags(io->terminated, row, never);

  // semi-implicit Euler
  shoal_lanes dt = param(params, DT);
  shoal_lanes length = param(params, LENGTH);
  shoal_lanes inverse_inertia = round_as_action(io, 3 / (param(params, MASS) * (length * length)));
  shoal_lanes gravity_acc = 3 * param(params, GRAVITY) / (2 * length) * shoal_sin(theta);
  shoal_lanes motor_acc = round_as_action(io, inverse_inertia * torque);
  shoal_lanes unclipped = theta_dot + (gravity_acc + motor_acc) * dt;
  theta_dot = shoal_clip_lanes(unclipped, -param(params, MAX_SPEED), param(params, MAX_SPEED));

  // Pendulum-v0, which only EnvPool still has, updates the angle before it clips the velocity
  shoal_lanes velocity = data->options[VERSION].number == 0 ? unclipped : theta_dot;
  shoal_store(data->state[THETA], env, theta + velocity * dt);
  shoal_store(data->state[THETA_DOT], env, theta_dot);
  shoal_store(data->state[LAST_TORQUE], env, torque);
}

SHOAL_INLINE void observe_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                void* const* outputs) {
  shoal_sine_cosine rod = shoal_sincos(shoal_load(data->state[THETA], env));
  shoal_lanes obs[] = {rod.cos, rod.sin, shoal_load(data->state[THETA_DOT], env)};
  shoal_store_float32(outputs[0], row, obs, 3);
}

DEFINE_STEP()
SHOAL_SWEEP(observe, observe_lanes, void* const*)

#ifndef __CUDACC__
DEFINE_STATE_FIELD(THETA_DOT + 1)

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  double speed = options[MAX_SPEED].second;
  double torque = options[MAX_TORQUE].second;
  bounds spaces = {{-1, -1, -speed}, {1, 1, speed}, {-torque}, {torque}};
  return set_bounds(spaces, layout, model, error);
}

// clang-format off
SHOAL_ENV(
    .layout.state = {{"theta", SHOAL_FLOAT64},
                     {"theta_dot", SHOAL_FLOAT64},
                     {"last_torque", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {3}}},
    .layout.action = {"action", SHOAL_FLOAT32, {1}},
    .layout.fields = fields,
    .options = {PARAM("g", 10),
                {"_version", 1, .high = 1, .whole = true},
                PARAM("m", 1),
                PARAM("l", 1),
                PARAM("dt", 0.05),
                LIMIT("max_speed", 8),
                LIMIT("max_torque", 2)},
    .reset_options = {{"x_init", SHOAL_PI, 0, MAX_START_BOUND}, {"y_init", 1, 0, MAX_START_BOUND}},
    .open = open_model,
    .close = free,
    .reset = reset,
    .step = step,
    .observe = observe,
    .get = get,
    .set = set,
    .is_portable = true,
    .step_nanos = 32.0 / SHOAL_LANES,
    .reset_erases_step = true,
    .takes_doubles_ = true,
);
// clang-format on
#endif
