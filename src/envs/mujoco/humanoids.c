// Humanoid walks along x, and HumanoidStandup gets up off the floor. Both have the same
// observation. References: Gymnasium's HumanoidEnv and HumanoidStandupEnv.

#include "envs/mujoco/gymnasium.h"

// The options are three shared ones, then the task's own, then eight more shared ones. The indices
// of those eight count from HUMANOID_END or STANDUP_END.
enum { CONTROL_WEIGHT = OWN_OPTIONS, NOISE_SCALE, EXCLUDE_POSITION, TASK_OPTIONS };
enum {
  FORWARD_WEIGHT = TASK_OPTIONS,
  HEALTHY_REWARD,
  TERMINATE_WHEN_UNHEALTHY,
  HEIGHT_RANGE,
  HAS_CONTACT_COST,
  HUMANOID_END
};
enum { HEIGHT_WEIGHT = TASK_OPTIONS + 1, ALIVE_REWARD, STANDUP_END };
enum {
  CONTACT_WEIGHT,
  CONTACT_RANGE,
  INCLUDE_CINERT,
  INCLUDE_CVEL,
  INCLUDE_QFRC_ACTUATOR,
  INCLUDE_FORCES,
  EXCLUDE_WORLD,
  EXCLUDE_ROOT
};

#define FIRST_OPTIONS(version)                                                 \
  GYMNASIUM_OPTIONS(version, 5), WEIGHT("ctrl_cost_weight", 0.1), NOISE(0.01), \
      EXCLUDE_POSITION_OPTION
#define INCLUDE_OPTION(version, array) \
  V5_OPTION(version, "include_" array "_in_observation", 1, .high = 1, .whole = true)
#define LAST_OPTIONS(version, cost)                                                        \
  V5_WEIGHT(version, cost "_weight", 5e-7),                                                \
      V5_OPTION(version, cost "_range", -INFINITY, .is_range = true, .second_preset = 10), \
      INCLUDE_OPTION(version, "cinert"), INCLUDE_OPTION(version, "cvel"),                  \
      INCLUDE_OPTION(version, "qfrc_actuator"), INCLUDE_OPTION(version, "cfrc_ext"),       \
      ENVPOOL_FLAG("exclude_worldbody", (version) == 5),                                   \
      ENVPOOL_FLAG("exclude_root", (version) == 5)
#define HUMANOID_OPTIONS(version)                                                             \
  FIRST_OPTIONS(version), WEIGHT("forward_reward_weight", 1.25), WEIGHT("healthy_reward", 5), \
      FLAG("terminate_when_unhealthy", 1), RANGE("healthy_z_range", 1, 2),                    \
      ENVPOOL_FLAG("use_contact_force", (version) == 5), LAST_OPTIONS(version, "contact_cost")

// The reference accepts uph_cost_weight and ignores it.
#define STANDUP_OPTIONS(version)                                                       \
  FIRST_OPTIONS(version), V5_WEIGHT(version, "uph_cost_weight", 1),                    \
      ENVPOOL_OPTION("forward_reward_weight", 1), ENVPOOL_OPTION("healthy_reward", 1), \
      LAST_OPTIONS(version, "impact_cost")

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), false);
}

// Appends an array from index `first` on, unless its include_ option is off.
static void add_if_included(sim* s, int include_option, const double* values, size_t first,
                            size_t count) {
  if (!flag(s, include_option) || first >= count) return;
  recall(s, values + first, count - first);
  depends_on(s, include_option, values[first]);
  add_range(s, values, first, count);
}

// Writes the observation, and returns the contact cost. `last` is the index of the first of the
// last eight options.
static double observe(sim* s, int last) {
  shoal_gymnasium_require_size(s, 3, 6);
  const double* forces = contact_forces(s);
  size_t bodies = s->mj->extents.body_mass.count;
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, EXCLUDE_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);

  // v5 omits values that are always zero: those of the world body and of the free joint
  size_t first_body = flag(s, last + EXCLUDE_WORLD);
  size_t first_force = flag(s, last + EXCLUDE_ROOT) ? 6 : 0;
  add_if_included(s, last + INCLUDE_CINERT, derived(s, cinert), 10 * first_body, 10 * bodies);
  add_if_included(s, last + INCLUDE_CVEL, derived(s, cvel), 6 * first_body, 6 * bodies);
  add_if_included(s, last + INCLUDE_QFRC_ACTUATOR, derived(s, qfrc_actuator), first_force, s->nv);
  add_if_included(s, last + INCLUDE_FORCES, forces, 6 * first_body, 6 * bodies);

  double cost = param(s, last + CONTACT_WEIGHT) * sum_squares(forces, 6 * bodies);
  depends_on(s, last + CONTACT_WEIGHT, cost);
  depends_on(s, last + CONTACT_RANGE, cost);
  return clip_to(s, last + CONTACT_RANGE, cost);
}

static void put_tendons(sim* s) {
  const char* names[] = {"tendon_length", "tendon_velocity"};
  for (int i = 0; i < 2; i++) {
    if (s->fields)
      shoal_sim_begin(s, (shoal_field){names[i], SHOAL_FLOAT64, {SIM_VECTOR}, .is_info = true});
    add_range(s, i ? derived(s, ten_velocity) : derived(s, ten_length), 0,
              s->mj->extents.ten_length.count);
  }
}

// Returns the x and y of the whole model's centre of mass.
static vector centre_of_mass(const sim* s) {
  size_t bodies = s->mj->extents.body_mass.count;
  vector centre = {{0}};
  for (size_t axis = 0; axis < 2; axis++) {
    for (size_t i = 0; i < bodies; i++)
      centre.at[axis] += s->a.body_mass[i] * derived(s, xipos)[3 * i + axis];
    centre.at[axis] /= sum_clipped(s->a.body_mass, bodies, -INFINITY, INFINITY);
  }
  return centre;
}

static void report_humanoid(sim* s) {
  double contact_cost = observe(s, HUMANOID_END) * flag(s, HAS_CONTACT_COST);
  bool is_healthy = is_inside(s, HEIGHT_RANGE, s->a.qpos[2]);
  bool terminates = flag(s, TERMINATE_WHEN_UNHEALTHY);
  vector centre = centre_of_mass(s);
  double x_velocity = track_velocity(s, 0, centre.at[0]);
  double forward = param(s, FORWARD_WEIGHT) * x_velocity;
  double survival = survival_reward(s, is_healthy, terminates, param(s, HEALTHY_REWARD));
  double control_cost = param(s, CONTROL_WEIGHT) * sum_squares(s->a.ctrl, s->nu);
  s->reward = forward + survival - (control_cost + contact_cost);
  s->terminated = terminates && !is_healthy;

  bool v5_info = has_v5_info(s);
  put_info(s, v5_info ? "reward_forward" : "reward_linvel", forward);
  put_term(s, v5_info ? "reward_ctrl" : "reward_quadctrl", SHOAL_FLOAT64, CONTROL_WEIGHT,
           -control_cost);
  put_info(s, v5_info ? "reward_survive" : "reward_alive", survival);
  if (v5_info || s->for_envpool) {
    put_info(s, v5_info ? "reward_contact" : "reward_impact", -contact_cost);
  } else {
    put_info(s, "forward_reward", forward);
  }
  put_xy_info(s, v5_info ? s->a.qpos : centre.at, x_velocity, track_velocity(s, 1, centre.at[1]));
  if (v5_info) put_tendons(s);
}

static void report_standup(sim* s) {
  double contact_cost = observe(s, STANDUP_END);
  const double* qpos = s->a.qpos;
  double height_reward = qpos[2] / s->mj->timestep * param(s, HEIGHT_WEIGHT);
  double control_cost = param(s, CONTROL_WEIGHT) * sum_squares(s->a.ctrl, s->nu);
  s->reward = height_reward - control_cost - contact_cost + option(s, ALIVE_REWARD);

  put_info(s, "reward_linup", height_reward);
  put_term(s, "reward_quadctrl", SHOAL_FLOAT64, CONTROL_WEIGHT, -control_cost);
  if (s->for_envpool) {  // which reports it after a reset too
    if (s->fields)
      shoal_sim_begin(s, (shoal_field){"reward_alive", SHOAL_FLOAT64, .is_info = true});
    add(s, option(s, ALIVE_REWARD));
  }
  put_info(s, "reward_impact", -contact_cost);
  if (!has_v5_info(s)) return;
  put_position_info(s, "x_position", qpos[0]);
  put_position_info(s, "y_position", qpos[1]);
  put_position_info(s, "z_distance_from_origin", qpos[2] - s->a.qpos0[2]);
  put_tendons(s);
}

GYMNASIUM_TASK(shoal_humanoid, HUMANOID_OPTIONS, start, report_humanoid)
GYMNASIUM_TASK(shoal_humanoid_standup, STANDUP_OPTIONS, start, report_standup)
