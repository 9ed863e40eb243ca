// Cheetah: run forwards in a plane.

#include "envs/dm_control/suite.h"

// It is dropped in a random pose. As in the reference, the first of those steps still has the
// forces of the model's own pose.
static void start(sim* s) {
  for (size_t i = 0; i < s->mj->of.jnt_limited.count; i++) {
    if (s->a.jnt_limited[i]) s->a.qpos[s->a.jnt_qposadr[i]] = draw_position(s, i);
  }
  s->mj->step2(s->model, s->data);
  shoal_suite_advance_unsensed(s, 199);
  *s->a.time = 0;
}

// A body in the plane.
typedef struct limb {
  double sine, cosine, angle, spin;
  double speed;  // forwards, of its hinge
} limb;

// Returns how fast a point of a body moves forwards.
static double speed_at(limb own, const double* point) {
  return own.speed + own.spin * (point[Z] * own.cosine - point[X] * own.sine);
}

// Returns the speed of the centre of mass. Having MuJoCo work that out would add an eighth to this
// task's step. The torso slides and turns, and each other body has one hinge, at its origin.
static double forward_speed(const sim* s) {
  enum { TORSO = 1, BODIES = 8 };
  if (s->mj->of.body_mass.count != BODIES || s->nq != BODIES + 1) {
    shoal_mujoco_give_up("the model is not the cheetah that was expected");
  }
  limb limbs[BODIES] = {{.cosine = 1, .speed = s->a.qvel[X]}};
  double momentum = 0;
  for (size_t i = TORSO; i < BODIES; i++) {
    limb parent = limbs[s->a.body_parentid[i]];
    double angle = parent.angle + s->a.qpos[i + 1];
    limbs[i] = (limb){sin(angle), cos(angle), angle, parent.spin + s->a.qvel[i + 1],
                      speed_at(parent, s->a.body_pos + 3 * i)};
    momentum += s->a.body_mass[i] * speed_at(limbs[i], s->a.body_ipos + 3 * i);
  }
  return momentum / s->a.body_subtreemass[TORSO];
}

static void report(sim* s) {
  put_state(s, 1);
  s->reward = linear(below(forward_speed(s), 10, 10), 0);
}

const suite_task shoal_suite_cheetah[] = {{"CheetahRun-v1", "cheetah run", {start, report}},
                                          {NULL}};
