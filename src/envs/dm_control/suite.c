// The starts that dm_control's tasks share, and the env that selects a task by name.

#include "envs/dm_control/suite.h"

#include <string.h>

//-------------------------------------------- starts ---------------------------------------------

// Ball joints are not handled, as the suite has none.
void shoal_suite_randomize_joints(sim* s) {
  for (size_t i = 0; i < s->mj->extents.jnt_type.count; i++) {
    double* position = s->a.qpos + s->a.jnt_qposadr[i];
    if (s->a.jnt_type[i] == s->mj->JNT_FREE) {
      for (int axis = 3; axis < 7; axis++) position[axis] = uniform(s, 0, 1);
      normalise(s, position + 3, 4);
    } else if (s->a.jnt_limited[i] || s->a.jnt_type[i] == s->mj->JNT_HINGE) {
      *position = draw_position(s, i);
    }
  }
}

void shoal_suite_randomize_until_no_contact(sim* s) {
  int tries = 0;
  do {
    shoal_suite_randomize_joints(s);
  } while (has_contacts(s, &tries));
}

//-------------------------------------------- tasks ----------------------------------------------

// clang-format off
#define DOMAINS(X)                                                                              \
  X(acrobot) X(ball_in_cup) X(cartpole) X(cheetah) X(dog) X(finger) X(fish) X(hopper)           \
  X(humanoid) X(lqr) X(manipulator) X(pendulum) X(point_mass) X(quadruped) X(reacher)           \
  X(stacker) X(swimmer) X(walker)
// clang-format on
#define DECLARE(domain) extern const suite_task shoal_suite_##domain[];
#define LIST(domain) shoal_suite_##domain,
DOMAINS(DECLARE)

const suite_task* shoal_suite_task_at(size_t index) {
  static const suite_task* const domains[] = {DOMAINS(LIST) NULL};
  for (const suite_task* const* domain = domains; *domain; domain++) {
    for (const suite_task* task = *domain; task->id; task++) {
      if (index-- == 0) return task;
    }
  }
  return NULL;
}

enum { TASK = SIM_OWN_OPTIONS };

static shoal_status open_model(const shoal_option* options, shoal_layout* layout, void** model,
                               shoal_error* error) {
  static const sim_family family = {
      .refreshes_view = true, .uses_random_state = true, .reports_discount = true};
  const suite_task* task = NULL;
  for (size_t i = 0; (task = shoal_suite_task_at(i)); i++) {
    if (strcmp(task->name, options[TASK].text) != 0) continue;
    return shoal_sim_open(&family, &task->base, options, layout, model, error);
  }
  return shoal_fail(error, SHOAL_BAD_VALUE, "dm_control has no task '%s'", options[TASK].text);
}

const shoal_env shoal_suite_env = {
    .options = {SIM_OPTIONS(1), {"_task", .is_text = true, .must_match = true}},
    .open = open_model,
    .limit_hides_termination = true,
    SIM_FUNCTIONS,
};
