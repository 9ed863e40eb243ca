// The table of dm_control's tasks. One shoal_env runs them all, and an option selects the task.

#ifndef SHOAL_ENVS_DM_CONTROL_TASKS_H_
#define SHOAL_ENVS_DM_CONTROL_TASKS_H_

#include "physics/sim/sim.h"

enum { SUITE_NUM_TASKS = 51 };

// One task. A domain's array of these ends with an entry whose `id` is NULL.
typedef struct suite_task {
  const char* id;    // as in "BallInCupCatch-v1"
  const char* name;  // dm_control's domain and task, as in "ball_in_cup catch"
  sim_task base;
  double parameter;  // such as a target speed; the domain's file says what it means
  int variant;       // likewise defined by the domain
  bool has_no_time_limit;
} suite_task;

// The env of every task. Its option "_task" holds the task's `name`.
extern const shoal_env shoal_suite_env;

// Returns a task by its index over all domains, or NULL past the last.
const suite_task* shoal_suite_task_at(size_t index);

#endif  // SHOAL_ENVS_DM_CONTROL_TASKS_H_
