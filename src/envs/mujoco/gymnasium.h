// What Gymnasium's MuJoCo tasks share. One definition gives a task's v4 and its v5.

#ifndef SHOAL_ENVS_MUJOCO_GYMNASIUM_H_
#define SHOAL_ENVS_MUJOCO_GYMNASIUM_H_

#include "physics/libmujoco/numpy.h"
#include "physics/libmujoco/sim.h"

enum { VERSION = SIM_OWN_OPTIONS, XML_FILE, OWN_OPTIONS };

// A task lists last the options that only v5 has, whose lack of a name ends the list for v4.
// clang-format off
#define GYMNASIUM_OPTIONS(version, frame_skip) \
  SIM_OPTIONS(frame_skip), {"_version", version, version, version}, {"xml_file", .is_text = true}
#define V5(version, name) ((version) == 5 ? (name) : NULL)
#define FLAG(name, preset) {name, preset, .high = 1, .whole = true}
#define RANGE(name, low, high) {name, low, .is_range = true, .second_preset = (high)}
#define NOISE(preset) {"reset_noise_scale", preset, 0, 1e300}
#define EXCLUDES_POSITIONS FLAG("exclude_current_positions_from_observation", 1)
// clang-format on

extern const sim_family shoal_gymnasium_family;

#define GYMNASIUM_OPEN(name, start, report)                                                        \
  static shoal_status name##_open(const shoal_option* options, shoal_layout* layout, void** model, \
                                  shoal_error* error) {                                            \
    static const sim_task task = {start, report};                                                  \
    return shoal_sim_open(&shoal_gymnasium_family, &task, options, layout, model, error);          \
  }
#define GYMNASIUM_VERSION(name, OPTIONS, version) \
  const shoal_env name##_v##version = {           \
      .options = {OPTIONS(version)}, .open = name##_open, SIM_FUNCTIONS};

// Defines the envs name_v4 and name_v5, from OPTIONS(version) and the task's two functions.
#define GYMNASIUM_TASK(name, OPTIONS, start, report) \
  GYMNASIUM_OPEN(name, start, report)                \
  GYMNASIUM_VERSION(name, OPTIONS, 4)                \
  GYMNASIUM_VERSION(name, OPTIONS, 5)

static inline double option(const sim* s, int index) {
  return s->options[index].number;
}

static inline bool flag(const sim* s, int index) {
  return option(s, index) != 0;
}

static inline bool is_v5(const sim* s) {
  return option(s, VERSION) == 5;
}

// Returns an option that only v5 has, or v4's fixed value.
static inline double option_or(const sim* s, int index, double in_v4) {
  return is_v5(s) ? option(s, index) : in_v4;
}

static inline bool is_inside(const sim* s, int range, double x) {
  return s->options[range].number < x && x < s->options[range].second;
}

static inline double clip_to(const sim* s, int range, double x) {
  return clip(x, s->options[range].number, s->options[range].second);
}

// Fails for a user's model that is too small for the task.
void shoal_gymnasium_require(const sim* s, size_t positions, size_t velocities);

// Adds uniform noise to the positions, and normal or uniform noise to the velocities.
void shoal_gymnasium_shake(sim* s, double scale, bool is_normal);

// Gives every joint a small speed, but the last `still`.
void shoal_gymnasium_nudge(sim* s, size_t still);

// Returns the weighted sum of the action's squares, in the action's precision.
double shoal_gymnasium_effort(const sim* s, double weight);

// Returns the speed of a coordinate since the last report. It keeps it in the memory at `axis`.
static inline double speed_of(sim* s, int axis, double position) {
  double speed = (position - s->memory[axis]) / (s->mj->timestep * s->frame_skip);
  s->memory[axis] = position;
  return speed;
}

// In v4, an env that ends when it is unhealthy is paid on that step too.
static inline double survival_reward(const sim* s, bool is_healthy, bool ends, double reward) {
  return (is_healthy || (ends && !is_v5(s))) * reward;
}

// MuJoCo works out the forces on bodies only when asked. A reset leaves them zero.
static inline const double* contact_forces(const sim* s) {
  if (s->is_step) s->mj->rnePostConstraint(s->model, s->data);
  return s->a.cfrc_ext;
}

//--------------------------------------------- info ----------------------------------------------

// Where the info has Gymnasium's names of v5, and not those of v4 and of EnvPool.
static inline bool has_new_info(const sim* s) {
  return is_v5(s) && !s->for_envpool;
}

static inline void put_info(sim* s, const char* name, double value) {
  put_step_info(s, name, SHOAL_FLOAT64, value);
}

// For what has the precision of the action.
static inline void put_effort_info(sim* s, const char* name, double value) {
  put_step_info(s, name, s->has_float32_actions ? SHOAL_FLOAT32 : SHOAL_FLOAT64, value);
}

// For what v5 reports after a reset too.
static inline void put_place_info(sim* s, const char* name, double value) {
  if (s->fields)
    shoal_sim_begin(
        s, (shoal_field){name, SHOAL_FLOAT64, .is_info = true, .is_step_only = !has_new_info(s)});
  add(s, s->is_step || has_new_info(s) ? value : 0);
}

// Puts where a body is on the plane, and its speeds.
static inline void put_travel_info(sim* s, const double* place, double x_speed, double y_speed) {
  put_place_info(s, "x_position", place[0]);
  put_place_info(s, "y_position", place[1]);
  put_place_info(s, "distance_from_origin", norm(s, place, 2));
  put_info(s, "x_velocity", x_speed);
  put_info(s, "y_velocity", y_speed);
}

#endif  // SHOAL_ENVS_MUJOCO_GYMNASIUM_H_
