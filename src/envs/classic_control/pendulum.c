// Pendulum: swing a rod up with a weak motor and hold it. Reference: Gymnasium's PendulumEnv.

#include "envs/classic_control/classic_control.h"

#define MASS 1.0
#define LENGTH 1.0
#define DT 0.05
#define MAX_SPEED 8.0
#define MAX_TORQUE 2.0

enum { THETA, THETA_DOT, LAST_TORQUE };  // the renderer draws the last torque, if there is one
enum { GRAVITY, VERSION };
enum { X_INIT, Y_INIT };

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  double angle = options[X_INIT].number;
  double speed = options[Y_INIT].number;
  set_state(data, THETA, row, shoal_random_uniform(&data->random[row], -angle, angle));
  set_state(data, THETA_DOT, row, shoal_random_uniform(&data->random[row], -speed, speed));
  set_state(data, LAST_TORQUE, row, NAN);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  shoal_lanes theta = shoal_load(data->state[THETA], env);
  shoal_lanes theta_dot = shoal_load(data->state[THETA_DOT], env);
  shoal_lanes torque = shoal_clip(shoal_load_float32(io->action, row), -MAX_TORQUE, MAX_TORQUE);

  // the cost is that of the state being left; terms in the action alone are float32
  shoal_lanes lean = shoal_wrap_angle(theta);
  shoal_lanes effort = shoal_round_float32((float)0.001 * shoal_round_float32(torque * torque));
  shoal_store(io->reward, row, -(lean * lean + 0.1 * (theta_dot * theta_dot) + effort));
  shoal_store_flags(io->terminated, row, (shoal_mask){0});

  // semi-implicit Euler
  shoal_lanes weight = 3 * data->options[GRAVITY].number / (2 * LENGTH) * shoal_sin(theta);
  shoal_lanes motor = shoal_round_float32((float)(3 / (MASS * LENGTH * LENGTH)) * torque);
  shoal_lanes unlimited = theta_dot + (weight + motor) * DT;
  theta_dot = shoal_clip(unlimited, -MAX_SPEED, MAX_SPEED);

  // version 0, which only EnvPool still has, moves before it limits the speed
  shoal_lanes moving = data->options[VERSION].number == 0 ? unlimited : theta_dot;
  shoal_store(data->state[THETA], env, theta + moving * DT);
  shoal_store(data->state[THETA_DOT], env, theta_dot);
  shoal_store(data->state[LAST_TORQUE], env, torque);
}

SHOAL_INLINE void observe_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                void* const* outputs) {
  shoal_sine_cosine rod = shoal_sincos(shoal_load(data->state[THETA], env));
  shoal_lanes obs[] = {rod.cos, rod.sin, shoal_load(data->state[THETA_DOT], env)};
  shoal_store_float32(outputs[0], row, obs, 3);
}

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)
SHOAL_SWEEP(observe, observe_lanes, void* const*)

static const double obs_low[] = {-1, -1, -MAX_SPEED};
static const double obs_high[] = {1, 1, MAX_SPEED};
static const double action_low[] = {-MAX_TORQUE};
static const double action_high[] = {MAX_TORQUE};

const shoal_env SHOAL_VARIANT(shoal_pendulum) = {
    .layout.state = {{"theta", SHOAL_FLOAT64},
                     {"theta_dot", SHOAL_FLOAT64},
                     {"last_torque", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {3}, .low = obs_low, .high = obs_high}},
    .layout.action = {"action", SHOAL_FLOAT32, {1}, .low = action_low, .high = action_high},
    .options = {{"g", 10}, {"_version", 1, .high = 1, .whole = true}},
    .reset_options = {{"x_init", SHOAL_PI, 0, WIDEST_START}, {"y_init", 1, 0, WIDEST_START}},
    .reset = reset,
    .step = step,
    .observe = observe,
    .step_nanos = 32.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
