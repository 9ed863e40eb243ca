// CartPole: push a cart left or right to keep a pole upright. Reference: Gymnasium's CartPoleEnv.

#include "envs/classic_control/classic_control.h"

#define GRAVITY 9.8
#define CART_MASS 1.0
#define POLE_MASS 0.1
#define HALF_LENGTH 0.5
#define PUSH 10.0
#define DT 0.02
#define MAX_X 2.4
#define MAX_THETA (12 * 2 * SHOAL_PI / 360)

enum { X, X_DOT, THETA, THETA_DOT, NUM_COLUMNS };
enum { SUTTON_BARTO_REWARD };

static void reset(const shoal_data* data, size_t row, const shoal_option* restrict options) {
  shoal_random random = data->random[row];
  for (int i = 0; i < NUM_COLUMNS; i++) set_state(data, i, row, draw_start(&random, options));
  data->random[row] = random;
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  shoal_lanes x = shoal_load(data->state[X], env);
  shoal_lanes x_dot = shoal_load(data->state[X_DOT], env);
  shoal_lanes theta = shoal_load(data->state[THETA], env);
  shoal_lanes theta_dot = shoal_load(data->state[THETA_DOT], env);
  shoal_lanes force = shoal_load_int32(io->action, row) * (2 * PUSH) - PUSH;

  // accelerations
  const double mass = POLE_MASS + CART_MASS;
  const double moment = POLE_MASS * HALF_LENGTH;
  shoal_sine_cosine pole = shoal_sincos_small(theta);
  shoal_lanes shove = (force + moment * (theta_dot * theta_dot) * pole.sin) / mass;
  shoal_lanes inertia = HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * (pole.cos * pole.cos) / mass);
  shoal_lanes theta_acc = (GRAVITY * pole.sin - pole.cos * shove) / inertia;
  shoal_lanes x_acc = shove - moment * theta_acc * pole.cos / mass;

  // explicit Euler
  x += DT * x_dot;
  theta += DT * theta_dot;
  shoal_store(data->state[X], env, x);
  shoal_store(data->state[X_DOT], env, x_dot + DT * x_acc);
  shoal_store(data->state[THETA], env, theta);
  shoal_store(data->state[THETA_DOT], env, theta_dot + DT * theta_acc);

  // 1 for every step, or in Sutton and Barto's version -1 for the fall alone
  shoal_mask fell = (shoal_abs(x) > MAX_X) | (shoal_abs(theta) > MAX_THETA);
  shoal_lanes reward = shoal_splat(1);
  if (data->options[SUTTON_BARTO_REWARD].number != 0) {
    reward = shoal_select(fell, shoal_splat(-1), shoal_splat(0));
  }
  shoal_store(io->reward, row, reward);
  shoal_store_flags(io->terminated, row, fell);
}

SHOAL_INLINE void observe_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                void* const* outputs) {
  shoal_lanes obs[] = {shoal_load(data->state[X], env), shoal_load(data->state[X_DOT], env),
                       shoal_load(data->state[THETA], env),
                       shoal_load(data->state[THETA_DOT], env)};
  shoal_store_float32(outputs[0], row, obs, 4);
}

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)
SHOAL_SWEEP(observe, observe_lanes, void* const*)

static const double obs_low[] = {-2 * MAX_X, -INFINITY, -2 * MAX_THETA, -INFINITY};
static const double obs_high[] = {2 * MAX_X, INFINITY, 2 * MAX_THETA, INFINITY};

const shoal_env SHOAL_VARIANT(shoal_cartpole) = {
    .layout.state = {{"x", SHOAL_FLOAT64},
                     {"x_dot", SHOAL_FLOAT64},
                     {"theta", SHOAL_FLOAT64},
                     {"theta_dot", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {4}, .low = obs_low, .high = obs_high}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .options = {{"sutton_barto_reward", 0, .high = 1, .whole = true}},
    .reset_options = START_BOUNDS(-0.05, 0.05),
    .check_reset = check_start_bounds,
    .reset = reset,
    .step = step,
    .observe = observe,
    .step_nanos = 16.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
