// The planar arm that the manipulator and stacker domains share.

#ifndef SHOAL_ENVS_DM_CONTROL_ARM_H_
#define SHOAL_ENVS_DM_CONTROL_ARM_H_

#include "envs/dm_control/suite.h"

enum { ARM_JOINTS = 8 };
static const char* const arm_joints[ARM_JOINTS] = {"arm_root",  "arm_shoulder", "arm_elbow",
                                                   "arm_wrist", "finger",       "fingertip",
                                                   "thumb",     "thumbtip"};

// Draws the angle of every arm joint, and then gives the finger the thumb's angle.
static inline void randomize_arm(sim* s) {
  for (int i = 0; i < ARM_JOINTS; i++)
    *qpos(s, arm_joints[i]) = draw_position(s, joint(s, arm_joints[i]));
  *qpos(s, "finger") = *qpos(s, "thumb");
}

static inline void begin_matrix(sim* s, const char* name, int32_t rows, int32_t columns) {
  if (s->fields) shoal_sim_begin(s, (shoal_field){name, SHOAL_FLOAT64, {rows, columns}});
}

// Writes the sine and cosine of each arm joint's angle, and then the joints' velocities.
static inline void observe_arm(sim* s) {
  begin_matrix(s, "arm_pos", ARM_JOINTS, 2);
  for (int i = 0; i < ARM_JOINTS; i++) {
    double angle = *qpos(s, arm_joints[i]);
    add_range(s, (double[]){sin(angle), cos(angle)}, 0, 2);
  }
  begin_vector(s, "arm_vel");
  for (int i = 0; i < ARM_JOINTS; i++) add(s, *qvel(s, arm_joints[i]));
}

// Appends a body's planar pose: x, z, and the w and y of its quaternion.
static inline void add_pose(sim* s, const char* name) {
  const double* position = body_xpos(s, name);
  const double* quat = derived(s, xquat) + 4 * body(s, name);
  add_range(s, (double[]){position[X], position[Z], quat[0], quat[2]}, 0, 4);
}

static inline void put_pose(sim* s, const char* output, const char* name) {
  begin_vector(s, output);
  add_pose(s, name);
}

static inline double site_distance(const sim* s, const char* a, const char* b) {
  return distance(s, site_xpos(s, a), site_xpos(s, b), 3);
}

#endif  // SHOAL_ENVS_DM_CONTROL_ARM_H_
