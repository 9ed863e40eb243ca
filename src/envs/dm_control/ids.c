// The ids of dm_control's tasks. The names are EnvPool's.

#include "envs/dm_control/tasks.h"
#include "envs/family.h"

enum { SUITE_STEPS = 1000 };  // the time limit, in env steps

static shoal_catalog_entry suite_entry(const suite_task* task) {
  return (shoal_catalog_entry){
      {task->id, "dm_control", task->has_no_time_limit ? 0 : SUITE_STEPS, NAN},
      {&shoal_suite_env},
      .implied = {{"_task", .text = task->name}}};
}

SHOAL_FAMILY(dm_control) {
  static shoal_catalog_entry ids[SUITE_NUM_TASKS + 1];
  for (size_t i = 0; i < SUITE_NUM_TASKS; i++) ids[i] = suite_entry(shoal_suite_task_at(i));
  return ids;
}
