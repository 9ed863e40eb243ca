// The shared code of Gymnasium's MuJoCo tasks, which follow gymnasium.envs.mujoco.
//
// A task's file has an enum of option indices, an OPTIONS(version) macro that lists the options in
// that order, the `start` and `report` functions that physics/sim/sim.h describes, and a
// GYMNASIUM_TASK line. That one definition gives both the v4 and the v5 env, and the code asks
// is_v5 where they differ.
//
// The info has up to three sets of keys: v5's, v4's and EnvPool's. A rewarded forward velocity is
// a finite difference over one env step, as in the reference, and not qvel.

#ifndef SHOAL_ENVS_MUJOCO_GYMNASIUM_H_
#define SHOAL_ENVS_MUJOCO_GYMNASIUM_H_

#include "envs/mujoco/convert.h"
#include "physics/sim/numpy.h"
#include "physics/sim/sim.h"

// The indices of the options that all tasks have. A task's own start at OWN_OPTIONS.
enum { VERSION = SIM_OWN_OPTIONS, XML_FILE, LEGACY_HEALTHY_REWARD, POST_CONSTRAINT, OWN_OPTIONS };

// Option specs. Those whose names start and end with an underscore are for EnvPool, whose config
// has what Gymnasium fixes by version. V5_OPTION gives an option such a name in v4.
// clang-format off
#define GYMNASIUM_OPTIONS(version, frame_skip)                                                     \
  SIM_OPTIONS(frame_skip), {"_version", version, version, version}, {"xml_file", .is_text = true}, \
  ENVPOOL_FLAG("legacy_healthy_reward", (version) == 4), ENVPOOL_FLAG("post_constraint", 1)
#define V5_OPTION(version, name, ...) \
  {(version) == 5 ? (name) : "_" name "_", __VA_ARGS__, .is_added_ = (version) != 5}
#define WEIGHT(name, preset) {name, preset, .is_param = true}
#define V5_WEIGHT(version, name, preset) V5_OPTION(version, name, preset, .is_param = (version) == 5)
#define ENVPOOL_OPTION(name, ...) {"_" name "_", __VA_ARGS__, .must_match = true, .is_added_ = true}
#define ENVPOOL_FLAG(name, preset) ENVPOOL_OPTION(name, preset, .high = 1, .whole = true)
#define ENVPOOL_SCALE(name, preset) ENVPOOL_OPTION(name, preset, 0, 1e300)
#define ENVPOOL_RANGE(name, low, high) \
  ENVPOOL_OPTION(name, low, .is_range = true, .second_preset = (high))
#define FLAG(name, preset) {name, preset, .high = 1, .whole = true}
#define RANGE(name, low, high) {name, low, .is_range = true, .second_preset = (high)}
#define NOISE(preset) {"reset_noise_scale", preset, 0, 1e300}
#define EXCLUDE_POSITION_OPTION FLAG("exclude_current_positions_from_observation", 1)
// clang-format on

extern const sim_family shoal_gymnasium_family;

// The two halves of GYMNASIUM_TASK: the `open` function, and one version's shoal_env.
#define GYMNASIUM_OPEN(name, start, report)                                                        \
  static shoal_status name##_open(const shoal_option* options, shoal_layout* layout, void** model, \
                                  shoal_error* error) {                                            \
    static const sim_task task = {start, report};                                                  \
    return shoal_sim_open(&shoal_gymnasium_family, &task, options, layout, model, error);          \
  }
#define GYMNASIUM_VERSION(name, OPTIONS, version)                            \
  const shoal_env name##_v##version = {.options = {OPTIONS(version)},        \
                                       .open = name##_open,                  \
                                       .history_ = &shoal_gymnasium_history, \
                                       SIM_FUNCTIONS};

// Defines the envs name_v4 and name_v5, from OPTIONS(version) and the task's two functions.
#define GYMNASIUM_TASK(name, OPTIONS, start, report) \
  GYMNASIUM_OPEN(name, start, report)                \
  GYMNASIUM_VERSION(name, OPTIONS, 4)                \
  GYMNASIUM_VERSION(name, OPTIONS, 5)

static inline double option(const sim* s, int index) {
  return s->options[index].number;
}

// Returns an option that may differ between envs, as the reward's weights may.
static inline double param(const sim* s, int index) {
  return s->params && s->params[index] ? s->params[index][s->row] : option(s, index);
}

static inline bool flag(const sim* s, int index) {
  return option(s, index) != 0;
}

static inline bool is_v5(const sim* s) {
  return option(s, VERSION) == 5;
}

// Returns whether `x` is strictly inside the range option at index `range`.
static inline bool is_inside(const sim* s, int range, double x) {
  return s->options[range].number < x && x < s->options[range].second;
}

static inline double clip_to(const sim* s, int range, double x) {
  return clip(x, s->options[range].number, s->options[range].second);
}

// Fails unless qpos and qvel have at least these lengths. A user's xml_file may be any model.
void shoal_gymnasium_require_size(const sim* s, size_t positions, size_t velocities);

// Adds noise from U(-scale, scale) to qpos. qvel gets the same, or normal noise with the standard
// deviation `scale` if `is_normal`.
void shoal_gymnasium_add_reset_noise(sim* s, double scale, bool is_normal);

// Sets qvel to noise from U(-scale, scale), and its last `num_at_rest` entries to 0. Those are
// drawn too, as in the reference.
void shoal_gymnasium_add_velocity_noise(sim* s, double scale, size_t num_at_rest);

// Returns weight * sum(action^2), with both factors in the action's dtype. The product is not
// rounded to float32, so that a conversion can recover the sum from it.
double shoal_gymnasium_control_product(const sim* s, double weight);

// Returns the control cost with the weight at an option's index, computed in the action's dtype.
static inline double control_cost_of(const sim* s, int weight) {
  double product = shoal_gymnasium_control_product(s, param(s, weight));
  return s->is_action_float32 ? (float)product : product;
}

// Returns the mean velocity of a coordinate over the last env step, and keeps `position` in
// memory[axis] for the next one. Call it once per axis in each report.
static inline double track_velocity(sim* s, int axis, double position) {
  if (s->replay) return axis == 0 ? s->replay->x_velocity : NAN;
  double velocity = (position - s->memory[axis]) / (s->mj->timestep * s->frame_skip);
  s->memory[axis] = position;
  return velocity;
}

// Returns the reward for being healthy. v4 also pays it on the step that terminates the episode.
static inline double survival_reward(const sim* s, bool is_healthy, bool terminates,
                                     double reward) {
  return (is_healthy || (terminates && flag(s, LEGACY_HEALTHY_REWARD))) * reward;
}

// Returns cfrc_ext, the external force on each body. It is zero after a reset, and in v5 without
// post_constraint.
static inline const double* contact_forces(const sim* s) {
  return derived_if(s, cfrc_ext, flag(s, POST_CONSTRAINT) || !is_v5(s));
}

//--------------------------------------------- info ----------------------------------------------

// Returns whether the info has the keys of Gymnasium's v5, and not those of v4 or EnvPool.
static inline bool has_v5_info(const sim* s) {
  return is_v5(s) && !s->for_envpool;
}

static inline void put_info(sim* s, const char* name, double value) {
  put_step_info(s, name, SHOAL_FLOAT64, value);
}

// Writes a term of the reward that is a product with the option `weight`. If a conversion lacks the
// other factor, it takes that from the saved term.
static inline void put_term(sim* s, const char* name, shoal_dtype dtype, int weight, double value) {
  if (s->replay && isnan(value)) value = shoal_gymnasium_reweigh(s, weight, dtype);
  depends_on(s, weight, value);
  put_step_info(s, name, dtype, value);
}

// Writes the info "reward_ctrl", which is minus the control cost, in the action space's dtype.
static inline void put_control_info(sim* s, int weight) {
  put_term(s, "reward_ctrl", s->has_float32_actions ? SHOAL_FLOAT32 : SHOAL_FLOAT64, weight,
           -shoal_gymnasium_control_product(s, param(s, weight)));
}

static inline void put_x_velocity(sim* s, double x_velocity) {
  if (s->replay) recall(s, &s->replay->x_velocity, 1);
  put_info(s, "x_velocity", x_velocity);
}

// Writes a position info, which v5 reports after a reset as well as after a step.
static inline void put_position_info(sim* s, const char* name, double value) {
  if (s->fields)
    shoal_sim_begin(
        s, (shoal_field){name, SHOAL_FLOAT64, .is_info = true, .is_step_only = !has_v5_info(s)});
  add(s, s->is_step || has_v5_info(s) ? value : 0);
}

// Writes a body's position and velocity in the xy plane, and its distance from the origin.
static inline void put_xy_info(sim* s, const double* position, double x_velocity,
                               double y_velocity) {
  put_position_info(s, "x_position", position[0]);
  put_position_info(s, "y_position", position[1]);
  put_position_info(s, "distance_from_origin", norm(s, position, 2));
  put_x_velocity(s, x_velocity);
  put_info(s, "y_velocity", y_velocity);
}

#endif  // SHOAL_ENVS_MUJOCO_GYMNASIUM_H_
