// Manipulator: bring a ball or a peg to a target, which may be inside a cup or a slot. Reference:
// dm_control.suite.manipulator.

#include "envs/dm_control/arm.h"
#include "physics/sim/on_libmujoco.h"

enum { WITH_PEG = 1, INSERTS = 2 };  // the bits of `variant`

// The model's names for the ball or the peg, and for what goes with it.
typedef struct prop {
  const char* name;
  const char* target;
  const char* receptacle;
  const char* joints[3];  // x, z and the angle
} prop;

static const prop* prop_of(const sim* s) {
  static const prop props[] = {{"ball", "target_ball", "cup", {"ball_x", "ball_z", "ball_y"}},
                               {"peg", "target_peg", "slot", {"peg_x", "peg_z", "peg_y"}}};
  return &props[task_of(s)->variant & WITH_PEG];
}

// Moves a body in the model to a planar pose: x, z and an angle about y.
static void place_body(sim* s, const char* name, vector pose) {
  size_t index = body(s, name);
  s->a.body_pos[3 * index + X] = pose.at[0];
  s->a.body_pos[3 * index + Z] = pose.at[1];
  s->a.body_quat[4 * index] = cos(pose.at[2] / 2);
  s->a.body_quat[4 * index + 2] = sin(pose.at[2] / 2);
}

// Draws the object's initial pose: in the hand or at the target, each with probability 0.1, and
// otherwise at random with a random x velocity.
static vector draw_object(sim* s, vector target) {
  double choice = uniform(s, 0, 1);
  if (choice < 0.1) {
    shoal_sim_forward(s);
    const double* grasp = site_xpos(s, "grasp");
    const double* frame = derived(s, site_xmat) + 9 * site(s, "grasp");
    return (vector){{grasp[X], grasp[Z], PI - atan2(frame[ZX], frame[XX])}};
  }
  if (choice < 0.2) return target;
  vector pose = {{uniform(s, -0.5, 0.5)}};
  pose.at[1] = uniform(s, 0, 0.7);
  pose.at[2] = uniform(s, 0, 2 * PI);
  *qvel(s, prop_of(s)->joints[0]) = uniform(s, -5, 5);
  return pose;
}

static void start(sim* s) {
  const prop* object_names = prop_of(s);
  bool inserts = task_of(s)->variant & INSERTS;
  int tries = 0;
  do {
    randomize_arm(s);
    vector target = {{uniform(s, -0.4, 0.4)}};
    target.at[1] = uniform(s, 0.1, 0.4);
    target.at[2] = inserts ? uniform(s, -PI / 3, PI / 3) : uniform(s, -PI, PI);
    if (inserts) place_body(s, object_names->receptacle, target);
    place_body(s, object_names->target, target);
    vector object = draw_object(s, target);
    for (int i = 0; i < 3; i++) *qpos(s, object_names->joints[i]) = object.at[i];
  } while (has_contacts(s, &tries));
}

// Returns a reward of 1 if two sites are within 1 cm, which falls with any further distance.
static double closeness(const sim* s, const char* a, const char* b) {
  return gaussian(margins_outside(site_distance(s, a, b), 0, 0.01, 0.02));
}

static void report(sim* s) {
  const prop* object_names = prop_of(s);
  observe_arm(s);
  put_touch(s, (const char*[]){"palm_touch", "finger_touch", "thumb_touch", "fingertip_touch",
                               "thumbtip_touch", NULL});
  put_pose(s, "hand_pos", "hand");
  put_pose(s, "object_pos", object_names->name);
  begin_vector(s, "object_vel");
  for (int i = 0; i < 3; i++) add(s, *qvel(s, object_names->joints[i]));
  put_pose(s, "target_pos", object_names->target);

  s->reward = closeness(s, object_names->name, object_names->target);
  if (!(task_of(s)->variant & WITH_PEG)) return;
  double bringing = (s->reward + closeness(s, "peg_tip", "target_peg_tip")) / 2;
  double grasping = (closeness(s, "peg_grasp", "grasp") + closeness(s, "peg_pinch", "pinch")) / 2;
  s->reward = fmax(bringing, grasping / 3);
}

#define SHARED_FIELDS         \
  {                           \
    start, report, {          \
      "body_pos", "body_quat" \
    }                         \
  }

const suite_task shoal_suite_manipulator[] = {
    {"ManipulatorBringBall-v1", "manipulator bring_ball", SHARED_FIELDS},
    {"ManipulatorBringPeg-v1", "manipulator bring_peg", SHARED_FIELDS, .variant = WITH_PEG},
    {"ManipulatorInsertBall-v1", "manipulator insert_ball", SHARED_FIELDS, .variant = INSERTS},
    {"ManipulatorInsertPeg-v1", "manipulator insert_peg", SHARED_FIELDS,
     .variant = WITH_PEG | INSERTS},
    {NULL}};
