// Hopper and Walker2d: move a planar robot, with one leg or two, along x without falling. They
// differ in their models and in what counts as healthy. References: Gymnasium's HopperEnv and
// Walker2dEnv.

#include "envs/mujoco/gymnasium.h"

// clang-format off
enum { FORWARD_WEIGHT = OWN_OPTIONS, CONTROL_WEIGHT, HEALTHY_REWARD, TERMINATE_WHEN_UNHEALTHY,
       NOISE_SCALE, EXCLUDE_POSITION, VELOCITY_RANGE, HEIGHT_RANGE, ANGLE_RANGE, STATE_RANGE };
// clang-format on
#define OPTIONS(version)                                                         \
  GYMNASIUM_OPTIONS(version, 4), WEIGHT("forward_reward_weight", 1),             \
      WEIGHT("ctrl_cost_weight", 1e-3), WEIGHT("healthy_reward", 1),             \
      FLAG("terminate_when_unhealthy", 1), NOISE(5e-3), EXCLUDE_POSITION_OPTION, \
      ENVPOOL_RANGE("velocity_range", -10, 10)
#define HOPPER_OPTIONS(version)                              \
  OPTIONS(version), RANGE("healthy_z_range", 0.7, INFINITY), \
      RANGE("healthy_angle_range", -0.2, 0.2), RANGE("healthy_state_range", -100, 100)
#define WALKER_OPTIONS(version) \
  OPTIONS(version), RANGE("healthy_z_range", 0.8, 2), RANGE("healthy_angle_range", -1, 1)

static void start(sim* s) {
  shoal_gymnasium_add_reset_noise(s, option(s, NOISE_SCALE), false);
}

// The report of both tasks. `is_healthy` is the result of any test beyond height and angle.
static void report(sim* s, bool is_healthy) {
  shoal_gymnasium_require_size(s, 3, 3);
  const double* qpos = s->a.qpos;
  begin_vector(s, "obs");
  add_range(s, qpos, flag(s, EXCLUDE_POSITION), s->nq);
  for (size_t i = 0; i < s->nv; i++) add(s, clip_to(s, VELOCITY_RANGE, s->a.qvel[i]));

  is_healthy &= is_inside(s, HEIGHT_RANGE, qpos[1]) && is_inside(s, ANGLE_RANGE, qpos[2]);
  bool terminates = flag(s, TERMINATE_WHEN_UNHEALTHY);
  double velocity = track_velocity(s, 0, qpos[0]);
  double forward = param(s, FORWARD_WEIGHT) * velocity;
  double survival = survival_reward(s, is_healthy, terminates, param(s, HEALTHY_REWARD));
  double control_cost = control_cost_of(s, CONTROL_WEIGHT);
  s->reward = forward + survival - control_cost;
  s->terminated = terminates && !is_healthy;

  put_position_info(s, "x_position", qpos[0]);
  put_x_velocity(s, velocity);
  if (!has_v5_info(s)) return;
  put_position_info(s, "z_distance_from_origin", qpos[1] - s->a.qpos0[1]);
  put_info(s, "reward_forward", forward);
  put_control_info(s, CONTROL_WEIGHT);
  put_info(s, "reward_survive", survival);
}

static void report_hopper(sim* s) {
  bool is_state_healthy = true;
  for (size_t i = 2; i < s->nq; i++) is_state_healthy &= is_inside(s, STATE_RANGE, s->a.qpos[i]);
  for (size_t i = 0; i < s->nv; i++) is_state_healthy &= is_inside(s, STATE_RANGE, s->a.qvel[i]);
  report(s, is_state_healthy);
}

static void report_walker(sim* s) {
  report(s, true);
}

GYMNASIUM_TASK(shoal_hopper, HOPPER_OPTIONS, start, report_hopper)
GYMNASIUM_TASK(shoal_walker2d, WALKER_OPTIONS, start, report_walker)
