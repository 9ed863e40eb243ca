// The list of dm_control's tasks, which are all one env.

#ifndef SHOAL_ENVS_DM_CONTROL_TASKS_H_
#define SHOAL_ENVS_DM_CONTROL_TASKS_H_

#include "physics/libmujoco/sim.h"

enum { SUITE_NUM_TASKS = 51 };

// What a report reads of the state that a step has reached. dm_control works all of it out, and
// keeps that for its next step. We cannot keep it, and so work out no more than this.
typedef enum suite_needs { JOINTS_ALONE, POSES, SPEEDS, SENSORS } suite_needs;

// A list of these ends at the first without an id.
typedef struct suite_task {
  const char* id;
  const char* name;  // the domain's and the task's, as in "ball_in_cup catch"
  sim_task does;
  suite_needs needs;
  double setting;  // these two mean what the domain says
  int variant;
  bool is_endless;
  bool has_touch;  // it needs no other sensors
} suite_task;

// Its option "_task" says which task it is.
extern const shoal_env shoal_suite_env;

// Returns NULL past the last.
const suite_task* shoal_suite_task_at(size_t index);

#endif  // SHOAL_ENVS_DM_CONTROL_TASKS_H_
