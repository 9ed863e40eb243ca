// Humanoid: stand, or move at `parameter` m/s. References: dm_control.suite.humanoid and
// humanoid_CMU.

#include "envs/dm_control/suite.h"

enum { PLAIN, PURE_STATE, CMU };  // the values of `variant`

// Writes the egocentric observations, which PURE_STATE replaces with qpos.
static void observe_body(sim* s, const char* torso, bool is_cmu) {
  static const char* const limbs[2][4] = {{"left_hand", "left_foot", "right_hand", "right_foot"},
                                          {"lhand", "lfoot", "rhand", "rfoot"}};
  const double* frame = xmat(s, torso);
  put_vector(s, "joint_angles", s->a.qpos + 7, s->nq - 7);
  put_scalar(s, "head_height", body_xpos(s, "head")[Z]);
  begin_vector(s, "extremities");
  for (int i = 0; i < 4; i++) {
    add_range(s,
              to_local_frame(minus(body_xpos(s, limbs[is_cmu][i]), body_xpos(s, torso)), frame).at,
              0, 3);
  }
  put_vector(s, "torso_vertical", frame + ZX, 3);
  put_vector(s, "com_velocity", com_velocity(s, torso), 3);
}

static void report(sim* s) {
  int variant = task_of(s)->variant;
  const char* torso = variant == CMU ? "thorax" : "torso";
  if (variant != PURE_STATE || s->for_envpool) observe_body(s, torso, variant == CMU);
  if (variant == PURE_STATE || (variant == PLAIN && s->for_envpool))
    put_vector(s, "position", s->a.qpos, s->nq);
  put_vector(s, "velocity", s->a.qvel, s->nv);

  double standing = gaussian(margins_below(body_xpos(s, "head")[Z], 1.4, 1.4 / 4));
  double upright = linear(margins_below(xmat(s, torso)[variant == CMU ? ZY : ZZ], 0.9, 1.9), 0);
  const double* speed = com_velocity(s, torso);
  double target_speed = task_of(s)->parameter;
  double moving =
      target_speed > 0
          ? (5 * linear(margins_below(norm(s, speed, 2), target_speed, target_speed), 0) + 1) / 6
          : (gaussian(speed[X] / 2) + gaussian(speed[Y] / 2)) / 2;
  s->reward = small_control(s->a.ctrl, s->nu) * (standing * upright) * moving;
}

#define SHARED_FIELDS \
  { shoal_suite_randomize_until_no_contact, report }

const suite_task shoal_suite_humanoid[] = {
    {"HumanoidStand-v1", "humanoid stand", SHARED_FIELDS, 0},
    {"HumanoidWalk-v1", "humanoid walk", SHARED_FIELDS, 1},
    {"HumanoidRun-v1", "humanoid run", SHARED_FIELDS, 10},
    {"HumanoidRunPureState-v1", "humanoid run_pure_state", SHARED_FIELDS, 10, PURE_STATE},
    {"HumanoidCMUStand-v1", "humanoid_CMU stand", SHARED_FIELDS, 0, CMU},
    {"HumanoidCMUWalk-v1", "humanoid_CMU walk", SHARED_FIELDS, 1, CMU},
    {"HumanoidCMURun-v1", "humanoid_CMU run", SHARED_FIELDS, 10, CMU},
    {NULL}};
