// Acrobot: swing a two-link chain above a bar, with a motor at its middle joint alone. Reference:
// Gymnasium's AcrobotEnv, with the equations of Sutton and Barto's book.

#include "envs/classic_control/classic_control.h"

#define GRAVITY 9.8
#define MASS 1.0     // of each link
#define LENGTH 1.0   // of each link
#define CENTRE 0.5   // from a link's joint to its centre of mass
#define INERTIA 1.0  // of each link
#define DT 0.2
#define MAX_SPEED_1 (4 * SHOAL_PI)
#define MAX_SPEED_2 (9 * SHOAL_PI)

enum { THETA_1, THETA_2, SPEED_1, SPEED_2, NUM_COLUMNS };
enum { REPORT_ANGLES };  // as EnvPool does in its info

// A state, or its rate of change.
typedef struct chain {
  shoal_lanes at[NUM_COLUMNS];
} chain;

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  (void)model;
  (void)error;
  if (options[REPORT_ANGLES].number != 0) {
    layout->outputs[1] = (shoal_field){"angles", SHOAL_FLOAT32, {2}, .is_info = true};
  }
  return SHOAL_OK;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  for (int i = 0; i < NUM_COLUMNS; i++) {
    set_state(data, i, row, (float)draw_start(&data->random[row], options));
  }
}

SHOAL_INLINE chain rate_of(const chain* state, shoal_lanes torque) {
  shoal_lanes theta_1 = state->at[THETA_1];
  shoal_lanes speed_1 = state->at[SPEED_1];
  shoal_lanes speed_2 = state->at[SPEED_2];
  shoal_sine_cosine elbow = shoal_sincos(state->at[THETA_2]);

  // the mass matrix
  const double arm = LENGTH * CENTRE;
  const double centre_squared = CENTRE * CENTRE;
  shoal_lanes reach = LENGTH * LENGTH + centre_squared + 2 * arm * elbow.cos;
  shoal_lanes whole = MASS * centre_squared + MASS * reach + INERTIA + INERTIA;
  shoal_lanes coupling = MASS * (centre_squared + arm * elbow.cos) + INERTIA;

  // the load that gravity and rotation put on each joint
  shoal_lanes hang_1 = shoal_cos(theta_1 - SHOAL_PI / 2);
  shoal_lanes hang_2 = shoal_cos(theta_1 + state->at[THETA_2] - SHOAL_PI / 2);
  shoal_lanes load_2 = MASS * CENTRE * GRAVITY * hang_2;
  shoal_lanes load_1 = -MASS * arm * (speed_2 * speed_2) * elbow.sin -
                       2 * MASS * arm * speed_2 * speed_1 * elbow.sin +
                       (MASS * CENTRE + MASS * LENGTH) * GRAVITY * hang_1 + load_2;

  // solve for the accelerations
  shoal_lanes spin = MASS * arm * (speed_1 * speed_1) * elbow.sin;
  shoal_lanes acc_2 = (torque + coupling / whole * load_1 - spin - load_2) /
                      (MASS * centre_squared + INERTIA - coupling * coupling / whole);
  return (chain){{speed_1, speed_2, -(coupling * acc_2 + load_1) / whole, acc_2}};
}

// One step of the classical Runge-Kutta method.
SHOAL_INLINE chain integrate(chain start, shoal_lanes torque) {
  static const double weights[] = {1, 2, 2, 1};
  static const double strides[] = {DT / 2, DT / 2, DT, 0};
  chain probe = start;
  chain sum = {0};
  for (int stage = 0; stage < 4; stage++) {
    chain rate = rate_of(&probe, torque);
    for (int i = 0; i < NUM_COLUMNS; i++) {
      sum.at[i] += weights[stage] * rate.at[i];
      probe.at[i] = start.at[i] + strides[stage] * rate.at[i];
    }
  }
  for (int i = 0; i < NUM_COLUMNS; i++) start.at[i] += DT / 6 * sum.at[i];
  return start;
}

// Like the reference, take off one whole turn. It would go on turn by turn, for ever if need be.
SHOAL_INLINE shoal_lanes wrap(shoal_lanes angle) {
  angle = shoal_select(angle > SHOAL_PI, angle - 2 * SHOAL_PI, angle);
  angle = shoal_select(angle < -SHOAL_PI, angle + 2 * SHOAL_PI, angle);
  if (!shoal_any_beyond(angle, SHOAL_PI)) return angle;
  return shoal_select(shoal_abs(angle) > SHOAL_PI, shoal_wrap_angle(angle), angle);
}

SHOAL_INLINE void step_lanes(const shoal_data* data, shoal_rows env, shoal_rows row,
                             const shoal_transition* io) {
  chain state;
  for (int i = 0; i < NUM_COLUMNS; i++) state.at[i] = shoal_load(data->state[i], env);
  state = integrate(state, shoal_load_int32(io->action, row) - 1);

  shoal_lanes theta_1 = wrap(state.at[THETA_1]);
  shoal_lanes theta_2 = wrap(state.at[THETA_2]);
  shoal_store(data->state[THETA_1], env, theta_1);
  shoal_store(data->state[THETA_2], env, theta_2);
  shoal_store(data->state[SPEED_1], env, shoal_clip(state.at[SPEED_1], -MAX_SPEED_1, MAX_SPEED_1));
  shoal_store(data->state[SPEED_2], env, shoal_clip(state.at[SPEED_2], -MAX_SPEED_2, MAX_SPEED_2));

  // the tip must rise one link's length above the pivot
  shoal_mask risen = -shoal_cos(theta_1) - shoal_cos(theta_2 + theta_1) > 1;
  shoal_store(io->reward, row, shoal_select(risen, shoal_splat(0), shoal_splat(-1)));
  shoal_store_flags(io->terminated, row, risen);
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

SHOAL_SWEEP(step, step_lanes, const shoal_transition*)
SHOAL_SWEEP(observe, observe_lanes, void* const*)

static const double obs_low[] = {-1, -1, -1, -1, -MAX_SPEED_1, -MAX_SPEED_2};
static const double obs_high[] = {1, 1, 1, 1, MAX_SPEED_1, MAX_SPEED_2};

const shoal_env SHOAL_VARIANT(shoal_acrobot) = {
    .layout.state = {{"theta_1", SHOAL_FLOAT64},
                     {"theta_2", SHOAL_FLOAT64},
                     {"speed_1", SHOAL_FLOAT64},
                     {"speed_2", SHOAL_FLOAT64}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {6}, .low = obs_low, .high = obs_high}},
    .layout.action = {"action", SHOAL_INT32, .choices = 3},
    .options = {{"_report_angles", 0, .high = 1, .whole = true}},
    .reset_options = START_BOUNDS(-0.1, 0.1),
    .check_reset = check_start_bounds,
    .open = open_model,
    .reset = reset,
    .step = step,
    .observe = observe,
    .step_nanos = 200.0 / SHOAL_LANES,
    .reset_erases_step = true,
};
