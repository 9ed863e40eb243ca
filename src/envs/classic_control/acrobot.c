// Acrobot: swing the tip of a two-link pendulum above a line, with a motor at the elbow only.
// Reference: Gymnasium's AcrobotEnv, with the equations of Sutton and Barto's book.

#include "envs/classic_control/classic_control.h"

#define GRAVITY 9.8

// The state columns: each joint's angle in radians, and its angular velocity.
enum { THETA_1, THETA_2, SPEED_1, SPEED_2, NUM_COLUMNS };

// The options. REPORT_ANGLES adds the angles to the info, as EnvPool does. CENTRE is the distance
// of a link's centre of mass from its joint.
// clang-format off
enum { REPORT_ANGLES, DT, LENGTH_1, LENGTH_2, MASS_1, MASS_2, CENTRE_1, CENTRE_2, INERTIA,
       MAX_SPEED_1, MAX_SPEED_2, NOISE, TORQUE_0, TORQUE_1, TORQUE_2 };
// clang-format on

// The four state variables, or their time derivatives.
typedef struct acrobot_state {
  shoal_lanes at[NUM_COLUMNS];
} acrobot_state;

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  for (int i = 0; i < NUM_COLUMNS; i++) {
    set_state(data, i, row, (float)draw_start(&data->random[row], options));
  }
}

// Returns the state's time derivative, from the equations of motion.
SHOAL_INLINE acrobot_state derivative(const acrobot_state* state, shoal_lanes torque,
                                      param_source params) {
  shoal_lanes theta_1 = state->at[THETA_1];
  shoal_lanes speed_1 = state->at[SPEED_1];
  shoal_lanes speed_2 = state->at[SPEED_2];
  shoal_sine_cosine elbow = shoal_sincos(state->at[THETA_2]);

  shoal_lanes length = param(params, LENGTH_1);
  shoal_lanes mass_1 = param(params, MASS_1);
  shoal_lanes mass_2 = param(params, MASS_2);
  shoal_lanes centre_1 = param(params, CENTRE_1);
  shoal_lanes centre_2 = param(params, CENTRE_2);
  shoal_lanes inertia = param(params, INERTIA);

  // the mass matrix
  shoal_lanes arm = length * centre_2;
  shoal_lanes centre_squared = centre_2 * centre_2;
  shoal_lanes radius_squared = length * length + centre_squared + 2 * arm * elbow.cos;
  shoal_lanes m11 = mass_1 * (centre_1 * centre_1) + mass_2 * radius_squared + inertia + inertia;
  shoal_lanes m12 = mass_2 * (centre_squared + arm * elbow.cos) + inertia;

  // the bias forces on each joint: gravity, centrifugal and Coriolis
  shoal_lanes moment = mass_2 * length * centre_2;
  shoal_lanes gravity_1 = shoal_cos(theta_1 - SHOAL_PI / 2);
  shoal_lanes gravity_2 = shoal_cos(theta_1 + state->at[THETA_2] - SHOAL_PI / 2);
  shoal_lanes bias_2 = mass_2 * centre_2 * GRAVITY * gravity_2;
  shoal_lanes bias_1 = -moment * (speed_2 * speed_2) * elbow.sin -
                       2 * moment * speed_2 * speed_1 * elbow.sin +
                       (mass_1 * centre_1 + mass_2 * length) * GRAVITY * gravity_1 + bias_2;

  // solve for the accelerations
  shoal_lanes centrifugal = moment * (speed_1 * speed_1) * elbow.sin;
  shoal_lanes acc_2 = (torque + m12 / m11 * bias_1 - centrifugal - bias_2) /
                      (mass_2 * centre_squared + inertia - m12 * m12 / m11);
  acrobot_state rate = {{speed_1, speed_2, -(m12 * acc_2 + bias_1) / m11, acc_2}};
  return rate;
}

// Takes one step of the classical Runge-Kutta method, RK4.
SHOAL_INLINE acrobot_state integrate(acrobot_state start, shoal_lanes torque, param_source params) {
  static const double weights[] = {1, 2, 2, 1};
  static const double offsets[] = {0.5, 0.5, 1, 0};
  shoal_lanes dt = param(params, DT);
  acrobot_state stage_state = start;
  acrobot_state sum = {0};
  for (int stage = 0; stage < 4; stage++) {
    acrobot_state rate = derivative(&stage_state, torque, params);
    for (int i = 0; i < NUM_COLUMNS; i++) {
      sum.at[i] += weights[stage] * rate.at[i];
      stage_state.at[i] = start.at[i] + offsets[stage] * dt * rate.at[i];
    }
  }
  for (int i = 0; i < NUM_COLUMNS; i++) start.at[i] += dt / 6 * sum.at[i];
  return start;
}

// Wraps an angle into [-pi, pi]. One revolution is taken off as the reference does it. The
// reference would go on one at a time, for ever if need be, so larger angles are reduced directly.
SHOAL_INLINE shoal_lanes wrap(shoal_lanes angle) {
  angle = shoal_select(angle > SHOAL_PI, angle - 2 * SHOAL_PI, angle);
  angle = shoal_select(angle < -SHOAL_PI, angle + 2 * SHOAL_PI, angle);
  if (!shoal_any_beyond(angle, SHOAL_PI)) return angle;
  return shoal_select(shoal_abs(angle) > SHOAL_PI, shoal_wrap_angle(angle), angle);
}

// Returns an action's torque, plus uniform noise in the envs whose torque_noise_max is positive.
SHOAL_INLINE shoal_lanes torque_of(shoal_lanes action, param_source params) {
  shoal_lanes torque = shoal_select(action == 0, param(params, TORQUE_0), param(params, TORQUE_1));
  torque = shoal_select(action == 2, param(params, TORQUE_2), torque);
  shoal_lanes noise = param(params, NOISE);
  for (size_t lane = 0; !params.presets && lane < params.env.count; lane++) {
    shoal_random* random = &params.data->random[params.env.first + lane];
    double limit = SHOAL_LANE(noise, lane);
    if (limit > 0) SHOAL_LANE(torque, lane) += shoal_random_uniform(random, -limit, limit);
  }
  return torque;
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io, param_source params) {
  acrobot_state state;
  for (int i = 0; i < NUM_COLUMNS; i++) state.at[i] = shoal_load(data->state[i], env);
  state = integrate(state, torque_of(shoal_load_int32(io->action, row), params), params);

  shoal_lanes theta_1 = wrap(state.at[THETA_1]);
  shoal_lanes theta_2 = wrap(state.at[THETA_2]);
  shoal_store(data->state[THETA_1], env, theta_1);
  shoal_store(data->state[THETA_2], env, theta_2);
  for (int i = 0; i < 2; i++) {
    shoal_lanes limit = param(params, MAX_SPEED_1 + i);
    shoal_store(data->state[SPEED_1 + i], env,
                shoal_clip_lanes(state.at[SPEED_1 + i], -limit, limit));
  }

  // the tip must rise one link's length above the pivot
  shoal_mask is_at_goal = -shoal_cos(theta_1) - shoal_cos(theta_2 + theta_1) > 1;
  shoal_store(io->reward, row, shoal_select(is_at_goal, shoal_splat(0), shoal_splat(-1)));
  shoal_store_flags(io->terminated, row, is_at_goal);
}

SHOAL_INLINE void observe_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                                void* const* outputs) {
  shoal_lanes angles[] = {shoal_load(data->state[THETA_1], env),
                          shoal_load(data->state[THETA_2], env)};
  shoal_sine_cosine upper = shoal_sincos(angles[0]);
  shoal_sine_cosine lower = shoal_sincos(angles[1]);
  shoal_lanes speed_1 = shoal_load(data->state[SPEED_1], env);
  shoal_lanes speed_2 = shoal_load(data->state[SPEED_2], env);
  shoal_lanes obs[] = {upper.cos, upper.sin, lower.cos, lower.sin, speed_1, speed_2};
  shoal_store_float32(outputs[0], row, obs, 6);
  if (data->options[REPORT_ANGLES].number != 0) shoal_store_float32(outputs[1], row, angles, 2);
}

DEFINE_STEP()
SHOAL_SWEEP(observe, observe_lanes, void* const*)

#ifndef __CUDACC__
DEFINE_STATE_FIELD(NUM_COLUMNS)

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  if (options[REPORT_ANGLES].number != 0) {
    layout->outputs[1] = (shoal_field){"angles", SHOAL_FLOAT32, {2}, .is_info = true};
  }
  double speed_1 = options[MAX_SPEED_1].second;
  double speed_2 = options[MAX_SPEED_2].second;
  bounds spaces = {{-1, -1, -1, -1, -speed_1, -speed_2}, {1, 1, 1, 1, speed_1, speed_2}};
  return set_bounds(spaces, layout, model, error);
}

// clang-format off
SHOAL_ENV(
    .layout.state = {{"theta_1", SHOAL_FLOAT64},
                     {"theta_2", SHOAL_FLOAT64},
                     {"speed_1", SHOAL_FLOAT64},
                     {"speed_2", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {6}}},
    .layout.action = {"action", SHOAL_INT32, .choices = 3},
    .layout.fields = fields,
    .options = {{"_report_angles", 0, .high = 1, .whole = true},
                PARAM("dt", 0.2),
                PARAM("link_length_1", 1),
                PARAM("link_length_2", 1),  // the dynamics do not use it
                PARAM("link_mass_1", 1),
                PARAM("link_mass_2", 1),
                PARAM("link_com_pos_1", 0.5),
                PARAM("link_com_pos_2", 0.5),
                PARAM("link_moi", 1),
                LIMIT("max_vel_1", 4 * SHOAL_PI),
                LIMIT("max_vel_2", 9 * SHOAL_PI),
                PARAM("torque_noise_max", 0),
                PARAM("torque_0", -1),
                PARAM("torque_1", 0),
                PARAM("torque_2", 1)},
    .reset_options = START_BOUNDS(-0.1, 0.1),
    .check_reset = check_start_bounds,
    .open = open_model,
    .close = free,
    .reset = reset,
    .step = step,
    .observe = observe,
    .get = get,
    .set = set,
    .is_portable = true,
    .step_nanos = 200.0 / SHOAL_LANES,
    .reset_erases_step = true,
);
// clang-format on
#endif
