// Stacker: put a box at a target, which may need others stacked under it. `variant` is the number
// of boxes. Reference: dm_control.suite.stacker.

#include "envs/dm_control/arm.h"

// A box's names in the model: its joints at X, Y (the hinge) and Z, and its body and site at NAME.
#define BOX(name) \
  { name "_x", name "_y", name "_z", name }
enum { NAME = 3 };
static const char* const boxes[][4] = {BOX("box0"), BOX("box1"), BOX("box2"), BOX("box3")};

static void start(sim* s) {
  int count = task_of(s)->variant;
  int tries = 0;
  do {
    randomize_arm(s);
    double* target = s->a.body_pos + 3 * body(s, "target");
    target[Z] = *geom_size(s, "target") * (2 * shoal_legacy_below(s->legacy, (uint32_t)count) + 1);
    target[X] = uniform(s, -0.37, 0.37);
    for (int i = 0; i < count; i++) {
      *qpos(s, boxes[i][X]) = uniform(s, 0.1, 0.3);
      *qpos(s, boxes[i][Z]) = uniform(s, 0, 0.7);
      *qpos(s, boxes[i][Y]) = uniform(s, 0, 2 * PI);
    }
  } while (has_contacts(s, &tries));
}

static void report(sim* s) {
  int count = task_of(s)->variant;
  observe_arm(s);
  begin_vector(s, "touch");
  for (size_t i = 0; i < s->mj->extents.sensor_type.count; i++) add(s, log1p(*sensor_at(s, i)));
  put_pose(s, "hand_pos", "hand");
  begin_matrix(s, "box_pos", count, 4);
  for (int i = 0; i < count; i++) add_pose(s, boxes[i][NAME]);
  begin_vector(s, "box_vel");
  for (int i = 0; i < 3 * count; i++) add(s, *qvel(s, boxes[i / 3][i % 3]));
  const double* target = body_xpos(s, "target");
  put_vector(s, "target_pos", (double[]){target[X], target[Z]}, 2);

  double nearest = INFINITY;
  for (int i = 0; i < count; i++)
    nearest = fmin(nearest, site_distance(s, boxes[i][NAME], "target"));
  double hand_is_away = gaussian(margins_below(site_distance(s, "grasp", "target"), 0.1, 0.01));
  s->reward = gaussian(nearest / (2 * *geom_size(s, "target"))) * hand_is_away;
}

#define SHARED_FIELDS \
  {                   \
    start, report, {  \
      "body_pos"      \
    }                 \
  }

const suite_task shoal_suite_stacker[] = {
    {"StackerStack2-v1", "stacker stack_2", SHARED_FIELDS, .variant = 2},
    {"StackerStack4-v1", "stacker stack_4", SHARED_FIELDS, .variant = 4},
    {NULL}};
