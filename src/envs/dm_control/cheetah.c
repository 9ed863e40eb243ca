// Cheetah: make a planar two-legged robot run forwards. Reference: dm_control.suite.cheetah.

#include "envs/dm_control/suite.h"

// Draws a random pose, which then settles for 200 physics steps.
static void start(sim* s) {
  for (size_t i = 0; i < s->mj->extents.jnt_limited.count; i++) {
    if (s->a.jnt_limited[i]) s->a.qpos[s->a.jnt_qposadr[i]] = draw_position(s, i);
  }
}

// The orientation and velocity of one body in the xz plane.
typedef struct limb {
  double sine, cosine, angle, angular_velocity;  // in the world frame; rad and rad/s
  double speed;                                  // the x velocity of the body's hinge, in m/s
} limb;

// Returns the x velocity of a point that is given in the body's frame.
static double speed_at(limb own, const double* point) {
  return own.speed + own.angular_velocity * (point[Z] * own.cosine - point[X] * own.sine);
}

// Returns the x velocity of the centre of mass. Having libmujoco compute it would make this task's
// step an eighth slower. It relies on the model's shape: the torso has two slides and a hinge, and
// each other body has one hinge, at its origin.
static double forward_speed(const sim* s) {
  enum { TORSO = 1, BODIES = 8 };
  if (s->mj->extents.body_mass.count != BODIES || s->nq != BODIES + 1) {
    shoal_mujoco_fail("the model is not the cheetah that was expected");
  }
  limb limbs[BODIES] = {{.cosine = 1, .speed = s->a.qvel[X]}};
  double momentum = 0;
  for (size_t i = TORSO; i < BODIES; i++) {
    limb parent = limbs[s->a.body_parentid[i]];
    double angle = parent.angle + s->a.qpos[i + 1];
    limbs[i] = (limb){sin(angle), cos(angle), angle, parent.angular_velocity + s->a.qvel[i + 1],
                      speed_at(parent, s->a.body_pos + 3 * i)};
    momentum += s->a.body_mass[i] * speed_at(limbs[i], s->a.body_ipos + 3 * i);
  }
  return momentum / s->a.body_subtreemass[TORSO];
}

static void report(sim* s) {
  put_state(s, 1);
  bool is_on_mujoco = s->options[SIM_PHYSICS].number == SIM_MUJOCO;
  double speed = is_on_mujoco ? forward_speed(s) : com_velocity(s, "torso")[X];
  s->reward = linear(margins_below(speed, 10, 10), 0);
}

const suite_task shoal_suite_cheetah[] = {
    {"CheetahRun-v1", "cheetah run", {start, report, .settling_steps = 200}}, {NULL}};
