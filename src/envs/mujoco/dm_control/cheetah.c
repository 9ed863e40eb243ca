// Cheetah: run forwards in a plane.

#include "envs/mujoco/dm_control/suite.h"

// It is dropped in a random pose. As in the reference, the first of those steps still has the
// forces of the model's own pose.
static void start(sim* s) {
  for (size_t i = 0; i < s->mj->of.jnt_limited.count; i++) {
    if (s->a.jnt_limited[i]) s->a.qpos[s->a.jnt_qposadr[i]] = draw_position(s, i);
  }
  s->mj->step2(s->model, s->data);
  for (int i = 1; i < 200; i++) s->mj->step(s->model, s->data);
  *s->a.time = 0;
}

static void report(sim* s) {
  put_state(s, 1);
  s->reward = linear(below(velocity_of(s, "torso")[X], 10, 10), 0);
}

const suite_task shoal_suite_cheetah[] = {{"CheetahRun-v1", "cheetah run", {start, report}, SPEEDS},
                                          {NULL}};
