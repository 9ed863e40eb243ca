// Ant: a four-legged body that walks along x. Reference: Gymnasium's AntEnv.

#include "envs/mujoco/gymnasium.h"

// clang-format off
enum { CONTROL_WEIGHT = OWN_OPTIONS, CONTACT_WEIGHT, HEALTHY_REWARD, ENDS_IF_UNHEALTHY, HEIGHT_RANGE,
       FORCE_RANGE, NOISE_SCALE, HIDES_POSITION, SHOWS_FORCES, FORWARD_WEIGHT, MAIN_BODY };
// clang-format on
#define OPTIONS(version)                                                                   \
  GYMNASIUM_OPTIONS(version, 5), {"ctrl_cost_weight", 0.5}, {"contact_cost_weight", 5e-4}, \
      {"healthy_reward", 1}, FLAG("terminate_when_unhealthy", 1),                          \
      RANGE("healthy_z_range", 0.2, 1), RANGE("contact_force_range", -1, 1), NOISE(0.1),   \
      EXCLUDES_POSITIONS,                                                                  \
      FLAG((version) == 5 ? "include_cfrc_ext_in_observation" : "use_contact_forces",      \
           (version) == 5),                                                                \
      {V5(version, "forward_reward_weight"), 1}, {                                         \
    V5(version, "main_body"), 1, 0, 1e9, .whole = true                                     \
  }

static void start(sim* s) {
  shoal_gymnasium_shake(s, option(s, NOISE_SCALE), true);
}

static const double* main_body(const sim* s) {
  size_t index = is_v5(s) ? (size_t)option(s, MAIN_BODY) : body(s, "torso");
  if (index >= s->mj->of.body_mass.count) shoal_mujoco_give_up("the model has no body %zu", index);
  return s->a.xpos + 3 * index;
}

// Adds any forces to the observation, and returns their cost. v5 leaves out the world's.
static double observe_forces(sim* s) {
  if (!is_v5(s) && !flag(s, SHOWS_FORCES)) return 0;
  const double* forces = contact_forces(s);
  size_t count = s->mj->of.cfrc_ext.count;
  for (size_t i = is_v5(s) ? 6 : 0; flag(s, SHOWS_FORCES) && i < count; i++)
    add(s, clip_to(s, FORCE_RANGE, forces[i]));
  const shoal_option* range = &s->options[FORCE_RANGE];
  return option(s, CONTACT_WEIGHT) *
         sum_clipped_squares(forces, count, range->number, range->second);
}

static void report(sim* s) {
  shoal_gymnasium_require(s, 3, 3);
  const double* qpos = s->a.qpos;
  begin_vector(s, "obs");
  add_range(s, qpos, flag(s, HIDES_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);
  double contact = observe_forces(s);

  bool is_healthy =
      s->options[HEIGHT_RANGE].number <= qpos[2] && qpos[2] <= s->options[HEIGHT_RANGE].second;
  bool ends = flag(s, ENDS_IF_UNHEALTHY);
  const double* place = main_body(s);
  double x_speed = speed_of(s, 0, place[0]);
  double forward = x_speed * option_or(s, FORWARD_WEIGHT, 1);
  double survival = survival_reward(s, is_healthy, ends, option(s, HEALTHY_REWARD));
  double effort = shoal_gymnasium_effort(s, option(s, CONTROL_WEIGHT));
  s->reward = forward + survival - (effort + contact);
  s->terminated = ends && !is_healthy;

  // with forces, v4 reports their cost under the control's name
  bool is_old = !is_v5(s) && !s->for_envpool;
  put_info(s, "reward_forward", forward);
  if (is_old && flag(s, SHOWS_FORCES)) {
    put_info(s, "reward_ctrl", -contact);
  } else {
    put_effort_info(s, "reward_ctrl", -effort);
  }
  put_info(s, is_old ? "forward_reward" : "reward_contact", is_old ? forward : -contact);
  put_info(s, "reward_survive", survival);
  put_travel_info(s, has_new_info(s) ? qpos : place, x_speed, speed_of(s, 1, place[1]));
}

GYMNASIUM_TASK(shoal_ant, OPTIONS, start, report)
