// The table of dm_control's tasks. One shoal_env runs them all, and an option selects the task.

#ifndef SHOAL_ENVS_DM_CONTROL_TASKS_H_
#define SHOAL_ENVS_DM_CONTROL_TASKS_H_

#include "physics/libmujoco/sim.h"

enum { SUITE_NUM_TASKS = 51 };

// How much of MuJoCo's pipeline a task's `report` needs after a step. Each level includes those
// before it.
//
// dm_control computes all that depends on the new positions and velocities, and reuses it in its
// next step. Our envs share an mjData and cannot reuse it, so they compute only what they read.
typedef enum suite_needs {
  JOINTS_ONLY,  // qpos and qvel
  POSES,        // the positions and orientations of bodies, geoms and sites
  VELOCITIES,   // the velocities of bodies and subtrees
  SENSORS,      // sensordata
} suite_needs;

// One task. A domain's array of these ends with an entry whose `id` is NULL.
typedef struct suite_task {
  const char* id;    // as in "BallInCupCatch-v1"
  const char* name;  // dm_control's domain and task, as in "ball_in_cup catch"
  sim_task base;
  suite_needs needs;
  double parameter;  // such as a target speed; the domain's file says what it means
  int variant;       // likewise defined by the domain
  bool has_no_time_limit;
  bool has_touch;  // reads touch sensors but no others, and so does not need SENSORS
} suite_task;

// The env of every task. Its option "_task" holds the task's `name`.
extern const shoal_env shoal_suite_env;

// Returns a task by its index over all domains, or NULL past the last.
const suite_task* shoal_suite_task_at(size_t index);

#endif  // SHOAL_ENVS_DM_CONTROL_TASKS_H_
