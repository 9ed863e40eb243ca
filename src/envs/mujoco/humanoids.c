// Humanoid walks along x, and HumanoidStandup gets up off the floor. They observe the same things.
// References: Gymnasium's HumanoidEnv and HumanoidStandupEnv.

#include "envs/mujoco/gymnasium.h"

// Each task's own options come between the first three and the last six.
enum { CONTROL_WEIGHT = OWN_OPTIONS, NOISE_SCALE, HIDES_POSITION, TASKS_OWN };
enum { FORWARD_WEIGHT = TASKS_OWN, HEALTHY_REWARD, ENDS_IF_UNHEALTHY, HEIGHT_RANGE, WALKERS_END };
enum { STANDERS_END = TASKS_OWN + 1 };
enum { CONTACT_WEIGHT, CONTACT_RANGE, SHOWS_INERTIAS, SHOWS_SPEEDS, SHOWS_ACTUATORS, SHOWS_FORCES };

#define FIRST_OPTIONS(version) \
  GYMNASIUM_OPTIONS(version, 5), {"ctrl_cost_weight", 0.1}, NOISE(0.01), EXCLUDES_POSITIONS
#define SHOWS(version, array) FLAG(V5(version, "include_" array "_in_observation"), 1)
#define LAST_OPTIONS(version, cost)                                                      \
  {V5(version, cost "_weight"), 5e-7}, RANGE(V5(version, cost "_range"), -INFINITY, 10), \
      SHOWS(version, "cinert"), SHOWS(version, "cvel"), SHOWS(version, "qfrc_actuator"), \
      SHOWS(version, "cfrc_ext")
#define WALKER_OPTIONS(version)                                                   \
  FIRST_OPTIONS(version), {"forward_reward_weight", 1.25}, {"healthy_reward", 5}, \
      FLAG("terminate_when_unhealthy", 1), RANGE("healthy_z_range", 1, 2),        \
      LAST_OPTIONS(version, "contact_cost")

// The reference takes uph_cost_weight, and does not use it.
#define STANDER_OPTIONS(version) \
  FIRST_OPTIONS(version), {V5(version, "uph_cost_weight"), 1}, LAST_OPTIONS(version, "impact_cost")

static void start(sim* s) {
  shoal_gymnasium_shake(s, option(s, NOISE_SCALE), false);
}

// v5 leaves out the start of each array, which is always zero.
static void add_unless_hidden(sim* s, int shows, const double* values, size_t start, size_t count) {
  if (option_or(s, shows, 1) != 0) add_range(s, values, is_v5(s) ? start : 0, count);
}

// Puts the observation, and returns the cost of contacts. `last` is where the last options begin.
static double observe(sim* s, int last) {
  shoal_gymnasium_require(s, 3, 6);
  const double* forces = contact_forces(s);
  size_t bodies = s->mj->of.body_mass.count;
  begin_vector(s, "obs");
  add_range(s, s->a.qpos, flag(s, HIDES_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);
  add_unless_hidden(s, last + SHOWS_INERTIAS, s->a.cinert, 10, 10 * bodies);
  add_unless_hidden(s, last + SHOWS_SPEEDS, s->a.cvel, 6, 6 * bodies);
  add_unless_hidden(s, last + SHOWS_ACTUATORS, s->a.qfrc_actuator, 6, s->nv);
  add_unless_hidden(s, last + SHOWS_FORCES, forces, 6, 6 * bodies);

  double cost = option_or(s, last + CONTACT_WEIGHT, 5e-7) * sum_squares(forces, 6 * bodies);
  return is_v5(s) ? clip_to(s, last + CONTACT_RANGE, cost) : fmin(cost, 10);
}

static void put_tendons(sim* s) {
  const char* names[] = {"tendon_length", "tendon_velocity"};
  for (int i = 0; i < 2; i++) {
    if (s->fields)
      shoal_sim_begin(s, (shoal_field){names[i], SHOAL_FLOAT64, {SIM_VECTOR}, .is_info = true});
    add_range(s, i ? s->a.ten_velocity : s->a.ten_length, 0, s->mj->of.ten_length.count);
  }
}

static vector centre_of_mass(const sim* s) {
  size_t bodies = s->mj->of.body_mass.count;
  vector centre = {{0}};
  for (size_t axis = 0; axis < 2; axis++) {
    for (size_t i = 0; i < bodies; i++)
      centre.at[axis] += s->a.body_mass[i] * s->a.xipos[3 * i + axis];
    centre.at[axis] /= sum_clipped(s->a.body_mass, bodies, -INFINITY, INFINITY);
  }
  return centre;
}

static void report_walker(sim* s) {
  double contact = observe(s, WALKERS_END) * is_v5(s);
  bool is_healthy = is_inside(s, HEIGHT_RANGE, s->a.qpos[2]);
  bool ends = flag(s, ENDS_IF_UNHEALTHY);
  vector centre = centre_of_mass(s);
  double x_speed = speed_of(s, 0, centre.at[0]);
  double forward = option(s, FORWARD_WEIGHT) * x_speed;
  double survival = survival_reward(s, is_healthy, ends, option(s, HEALTHY_REWARD));
  double effort = option(s, CONTROL_WEIGHT) * sum_squares(s->a.ctrl, s->nu);
  s->reward = forward + survival - (effort + contact);
  s->terminated = ends && !is_healthy;

  bool is_new = has_new_info(s);
  put_info(s, is_new ? "reward_forward" : "reward_linvel", forward);
  put_info(s, is_new ? "reward_ctrl" : "reward_quadctrl", -effort);
  put_info(s, is_new ? "reward_survive" : "reward_alive", survival);
  if (is_new || s->for_envpool) {
    put_info(s, is_new ? "reward_contact" : "reward_impact", -contact);
  } else {
    put_info(s, "forward_reward", forward);
  }
  put_travel_info(s, is_new ? s->a.qpos : centre.at, x_speed, speed_of(s, 1, centre.at[1]));
  if (is_new) put_tendons(s);
}

static void report_stander(sim* s) {
  double contact = observe(s, STANDERS_END);
  const double* qpos = s->a.qpos;
  double rise = qpos[2] / s->mj->timestep;
  double effort = option(s, CONTROL_WEIGHT) * sum_squares(s->a.ctrl, s->nu);
  s->reward = rise - effort - contact + 1;

  put_info(s, "reward_linup", rise);
  put_info(s, "reward_quadctrl", -effort);
  if (s->for_envpool) put_info(s, "reward_alive", 1);
  put_info(s, "reward_impact", -contact);
  if (!has_new_info(s)) return;
  put_place_info(s, "x_position", qpos[0]);
  put_place_info(s, "y_position", qpos[1]);
  put_place_info(s, "z_distance_from_origin", qpos[2] - s->a.qpos0[2]);
  put_tendons(s);
}

GYMNASIUM_TASK(shoal_humanoid, WALKER_OPTIONS, start, report_walker)
GYMNASIUM_TASK(shoal_humanoid_standup, STANDER_OPTIONS, start, report_stander)
