// Ant: make a four-legged robot walk along x. Reference: Gymnasium's AntEnv.

#include "envs/mujoco/gymnasium.h"

// clang-format off
enum { CONTROL_WEIGHT = OWN_OPTIONS, CONTACT_WEIGHT, HEALTHY_REWARD, TERMINATE_WHEN_UNHEALTHY,
       HEIGHT_RANGE, FORCE_RANGE, NOISE_SCALE, EXCLUDE_POSITION, INCLUDE_FORCES, FORWARD_WEIGHT,
       MAIN_BODY, EXCLUDE_WORLD };
// clang-format on
#define OPTIONS(version)                                                              \
  GYMNASIUM_OPTIONS(version, 5), WEIGHT("ctrl_cost_weight", 0.5),                     \
      WEIGHT("contact_cost_weight", 5e-4), WEIGHT("healthy_reward", 1),               \
      FLAG("terminate_when_unhealthy", 1), RANGE("healthy_z_range", 0.2, 1),          \
      RANGE("contact_force_range", -1, 1), NOISE(0.1), EXCLUDE_POSITION_OPTION,       \
      FLAG((version) == 5 ? "include_cfrc_ext_in_observation" : "use_contact_forces", \
           (version) == 5),                                                           \
      V5_WEIGHT(version, "forward_reward_weight", 1),                                 \
      V5_OPTION(version, "main_body", 1, 0, 1e9, .whole = true),                      \
      ENVPOOL_FLAG("exclude_worldbody", (version) == 5)

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), true);
}

// Returns the position of the body whose forward motion is rewarded.
static const double* main_body(const sim* s) {
  size_t index = is_v5(s) ? (size_t)option(s, MAIN_BODY) : body(s, "torso");
  if (index >= s->mj->extents.body_mass.count)
    shoal_mujoco_fail("the model has no body %zu", index);
  return derived(s, xpos) + 3 * index;
}

// Appends the clipped contact forces to the observation, if the options include them, and returns
// the contact cost. v5 omits the world body's forces. v4 and EnvPool have no cost unless they
// observe them.
static double observe_forces(sim* s) {
  if (!has_v5_info(s) && !flag(s, INCLUDE_FORCES)) return 0;
  const double* forces = contact_forces(s);
  size_t count = s->mj->extents.cfrc_ext.count;
  for (size_t i = flag(s, EXCLUDE_WORLD) ? 6 : 0; flag(s, INCLUDE_FORCES) && i < count; i++) {
    recall_clipped(s, &forces[i], FORCE_RANGE);
    depends_on(s, INCLUDE_FORCES, forces[i]);
    add(s, clip_to(s, FORCE_RANGE, forces[i]));
  }
  const shoal_option* range = &s->options[FORCE_RANGE];
  return param(s, CONTACT_WEIGHT) *
         sum_clipped_squares(forces, count, range->number, range->second);
}

static void report(sim* s) {
  shoal_gymnasium_require_size(s, 3, 3);
  const double* qpos = s->a.qpos;
  begin_vector(s, "obs");
  add_range(s, qpos, flag(s, EXCLUDE_POSITION) ? 2 : 0, s->nq);
  add_range(s, s->a.qvel, 0, s->nv);
  double contact_cost = observe_forces(s);

  bool is_healthy =
      s->options[HEIGHT_RANGE].number <= qpos[2] && qpos[2] <= s->options[HEIGHT_RANGE].second;
  bool terminates = flag(s, TERMINATE_WHEN_UNHEALTHY);
  const double* position = main_body(s);
  double x_velocity = track_velocity(s, 0, position[0]);
  double forward = x_velocity * param(s, FORWARD_WEIGHT);
  double survival = survival_reward(s, is_healthy, terminates, param(s, HEALTHY_REWARD));
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = forward + survival - (control_cost + contact_cost);
  s->terminated = terminates && !is_healthy;
  depends_on(s, MAIN_BODY, position[0]);
  depends_on(s, CONTACT_WEIGHT, contact_cost);
  depends_on(s, FORCE_RANGE, contact_cost);
  if (!is_v5(s)) depends_on(s, INCLUDE_FORCES, control_cost);

  // With use_contact_forces, v4 reports the contact cost as reward_ctrl.
  bool v4_info = !is_v5(s) && !s->for_envpool;
  put_info(s, "reward_forward", forward);
  if (v4_info && flag(s, INCLUDE_FORCES)) {
    put_info(s, "reward_ctrl", -contact_cost);
  } else {
    put_control_info(s, CONTROL_WEIGHT);
  }
  put_info(s, v4_info ? "forward_reward" : "reward_contact", v4_info ? forward : -contact_cost);
  put_info(s, "reward_survive", survival);
  put_xy_info(s, has_v5_info(s) ? qpos : position, x_velocity, track_velocity(s, 1, position[1]));
}

GYMNASIUM_TASK(shoal_ant, OPTIONS, start, report)
