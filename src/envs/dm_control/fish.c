// Fish: turn upright, or swim to a target. Reference: dm_control.suite.fish.

#include "envs/dm_control/suite.h"

static const char* const joints[] = {
    "tail1",          "tail_twist",   "tail2",         "finright_roll",
    "finright_pitch", "finleft_roll", "finleft_pitch", NULL};

static void randomize_pose(sim* s) {
  draw_direction(s, qpos(s, "root") + 3, 4);
  for (const char* const* name = joints; *name; name++) *qpos(s, *name) = uniform(s, -0.2, 0.2);
}

static void start_upright(sim* s) {
  randomize_pose(s);
  s->a.geom_rgba[4 * geom(s, "target") + 3] = 0;  // hide the target
}

static void start_swim(sim* s) {
  randomize_pose(s);
  double* target = s->a.geom_pos + 3 * geom(s, "target");
  target[X] = uniform(s, -0.4, 0.4);
  target[Y] = uniform(s, -0.4, 0.4);
  target[Z] = uniform(s, 0.1, 0.3);
}

// Writes the joint angles and "upright", the cosine of the torso's tilt, and returns the latter.
static double observe_pose(sim* s) {
  begin_vector(s, "joint_angles");
  for (const char* const* name = joints; *name; name++) add(s, *qpos(s, *name));
  double upright = xmat(s, "torso")[ZZ];
  put_scalar(s, "upright", upright);
  return upright;
}

static void report_upright(sim* s) {
  s->reward = gaussian(fabs(observe_pose(s) - 1));
  put_vector(s, "velocity", s->a.qvel, s->nv);
  put_padding(s, "target", 3);
}

static void report_swim(sim* s) {
  double upright = observe_pose(s);
  vector target = to_local_frame(minus(geom_xpos(s, "target"), geom_xpos(s, "mouth")),
                                 derived(s, geom_xmat) + 9 * geom(s, "mouth"));
  // EnvPool and dm_control order these two observations differently
  if (s->for_envpool) put_vector(s, "velocity", s->a.qvel, s->nv);
  put_vector(s, "target", target.at, 3);
  if (!s->for_envpool) put_vector(s, "velocity", s->a.qvel, s->nv);

  double radii = *geom_size(s, "mouth") + *geom_size(s, "target");
  s->reward = (7 * gaussian(margins_outside(norm(s, target.at, 3), 0, radii, 2 * radii)) +
               (upright + 1) / 2) /
              8;
}

const suite_task shoal_suite_fish[] = {
    {"FishUpright-v1", "fish upright", {start_upright, report_upright, {"geom_rgba"}}},
    {"FishSwim-v1", "fish swim", {start_swim, report_swim, {"geom_pos"}}},
    {NULL}};
