// The domains humanoid and humanoid_CMU: stand, or move at the speed of the setting.

#include "envs/dm_control/suite.h"

enum { PLAIN, PURE_STATE, CMU };  // the variants

static void observe_body(sim* s, const char* torso, bool is_cmu) {
  static const char* const limbs[2][4] = {{"left_hand", "left_foot", "right_hand", "right_foot"},
                                          {"lhand", "lfoot", "rhand", "rfoot"}};
  const double* frame = xmat(s, torso);
  put_vector(s, "joint_angles", s->a.qpos + 7, s->nq - 7);
  put_scalar(s, "head_height", body_xpos(s, "head")[Z]);
  begin_vector(s, "extremities");
  for (int i = 0; i < 4; i++) {
    add_range(s, in_frame(minus(body_xpos(s, limbs[is_cmu][i]), body_xpos(s, torso)), frame).at, 0,
              3);
  }
  put_vector(s, "torso_vertical", frame + ZX, 3);
  put_vector(s, "com_velocity", velocity_of(s, torso), 3);
}

static void report(sim* s) {
  int variant = task_of(s)->variant;
  const char* torso = variant == CMU ? "thorax" : "torso";
  if (variant != PURE_STATE || s->for_envpool) observe_body(s, torso, variant == CMU);
  if (variant == PURE_STATE || (variant == PLAIN && s->for_envpool))
    put_vector(s, "position", s->a.qpos, s->nq);
  put_vector(s, "velocity", s->a.qvel, s->nv);

  double standing = gaussian(below(body_xpos(s, "head")[Z], 1.4, 1.4 / 4));
  double upright = linear(below(xmat(s, torso)[variant == CMU ? ZY : ZZ], 0.9, 1.9), 0);
  const double* speed = velocity_of(s, torso);
  double wanted = task_of(s)->setting;
  double moving = wanted > 0 ? (5 * linear(below(norm(s, speed, 2), wanted, wanted), 0) + 1) / 6
                             : (gaussian(speed[X] / 2) + gaussian(speed[Y] / 2)) / 2;
  s->reward = small_control(s->a.ctrl, s->nu) * (standing * upright) * moving;
}

#define DOES {shoal_suite_scramble_apart, report}, SPEEDS

const suite_task shoal_suite_humanoid[] = {
    {"HumanoidStand-v1", "humanoid stand", DOES, 0},
    {"HumanoidWalk-v1", "humanoid walk", DOES, 1},
    {"HumanoidRun-v1", "humanoid run", DOES, 10},
    {"HumanoidRunPureState-v1", "humanoid run_pure_state", DOES, 10, PURE_STATE},
    {"HumanoidCMUStand-v1", "humanoid_CMU stand", DOES, 0, CMU},
    {"HumanoidCMUWalk-v1", "humanoid_CMU walk", DOES, 1, CMU},
    {"HumanoidCMURun-v1", "humanoid_CMU run", DOES, 10, CMU},
    {NULL}};
