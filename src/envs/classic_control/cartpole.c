// CartPole: push a cart left or right to keep a pole upright. Reference: Gymnasium's CartPoleEnv.

#include "envs/classic_control/classic_control.h"

// The state columns: the cart's position in metres, the pole's angle from upright in radians, and
// their velocities.
enum { X, X_DOT, THETA, THETA_DOT, NUM_COLUMNS };

// The options. MOMENT is polemass_length, and PUSH is force_mag.
// clang-format off
enum { SUTTON_BARTO_REWARD, GRAVITY, CART_MASS, POLE_MASS, TOTAL_MASS, HALF_LENGTH, MOMENT, PUSH,
       DT, MAX_THETA, MAX_X };
// clang-format on

// Returns total_mass or polemass_length: the user's value if one was given, or else `otherwise`,
// which the caller derives from the other params.
SHOAL_INLINE shoal_lanes derived(param_source params, int index, shoal_lanes otherwise) {
  if (params.presets) return otherwise;
  shoal_lanes given = param(params, index);
  return shoal_select(shoal_abs(given) >= 0, given, otherwise);  // None is NaN, and fails the test
}

static void reset(const shoal_data* data, size_t row, const shoal_option* restrict options) {
  shoal_random random = data->random[row];
  for (int i = 0; i < NUM_COLUMNS; i++) set_state(data, i, row, draw_start(&random, options));
  data->random[row] = random;
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, param_source params) {
  shoal_lanes x = shoal_load(data->state[X], env);
  shoal_lanes x_dot = shoal_load(data->state[X_DOT], env);
  shoal_lanes theta = shoal_load(data->state[THETA], env);
  shoal_lanes theta_dot = shoal_load(data->state[THETA_DOT], env);
  shoal_lanes force =
      shoal_load_int32(io->action, row) * (2 * param(params, PUSH)) - param(params, PUSH);

  // accelerations
  shoal_lanes pole_mass = param(params, POLE_MASS);
  shoal_lanes half_length = param(params, HALF_LENGTH);
  shoal_lanes mass = derived(params, TOTAL_MASS, pole_mass + param(params, CART_MASS));
  shoal_lanes moment = derived(params, MOMENT, pole_mass * half_length);
  shoal_sine_cosine pole = shoal_sincos_small(theta);
  shoal_lanes push_acc = (force + moment * (theta_dot * theta_dot) * pole.sin) / mass;
  shoal_lanes inertia = half_length * (4.0 / 3.0 - pole_mass * (pole.cos * pole.cos) / mass);
  shoal_lanes theta_acc = (param(params, GRAVITY) * pole.sin - pole.cos * push_acc) / inertia;
  shoal_lanes x_acc = push_acc - moment * theta_acc * pole.cos / mass;

  // explicit Euler
  shoal_lanes dt = param(params, DT);
  x += dt * x_dot;
  theta += dt * theta_dot;
  shoal_store(data->state[X], env, x);
  shoal_store(data->state[X_DOT], env, x_dot + dt * x_acc);
  shoal_store(data->state[THETA], env, theta);
  shoal_store(data->state[THETA_DOT], env, theta_dot + dt * theta_acc);

  // the reward is 1 on every step; with sutton_barto_reward it is -1 on termination, and else 0
  shoal_mask fell =
      (shoal_abs(x) > param(params, MAX_X)) | (shoal_abs(theta) > param(params, MAX_THETA));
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

DEFINE_STEP()
SHOAL_SWEEP(observe, observe_lanes, void* const*)

#ifndef __CUDACC__
DEFINE_STATE_FIELD(NUM_COLUMNS)

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  double x = 2 * options[MAX_X].second;
  double theta = 2 * options[MAX_THETA].second;
  bounds spaces = {{-x, -INFINITY, -theta, -INFINITY}, {x, INFINITY, theta, INFINITY}};
  return set_bounds(spaces, layout, model, error);
}

// clang-format off
SHOAL_ENV(
    .layout.state = {{"x", SHOAL_FLOAT64},
                     {"x_dot", SHOAL_FLOAT64},
                     {"theta", SHOAL_FLOAT64},
                     {"theta_dot", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {4}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 2},
    .layout.fields = fields,
    .options = {{"sutton_barto_reward", 0, .high = 1, .whole = true},
                PARAM("gravity", 9.8),
                PARAM("masscart", 1),
                PARAM("masspole", 0.1),
                {"total_mass", NAN, .takes_none = true, .is_param = true},
                PARAM("length", 0.5),
                {"polemass_length", NAN, .takes_none = true, .is_param = true},
                PARAM("force_mag", 10),
                PARAM("tau", 0.02),
                LIMIT("theta_threshold_radians", 12 * 2 * SHOAL_PI / 360),
                LIMIT("x_threshold", 2.4)},
    .reset_options = START_BOUNDS(-0.05, 0.05),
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
