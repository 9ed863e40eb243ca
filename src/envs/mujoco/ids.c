// The ids of Gymnasium's MuJoCo tasks.

#include "envs/family.h"

// The tasks, as X(id, env, time limit in steps, reward threshold, model file). BOTH lists a task's
// v4 and v5.
#define BOTH(X, name, env, limit, goal, model) \
  X(name "-v4", env##_v4, limit, goal, model) X(name "-v5", env##_v5, limit, goal, model)
#define MUJOCO_TASKS(X)                                                          \
  BOTH(X, "Ant", ant, 1000, 6000, "ant")                                         \
  BOTH(X, "HalfCheetah", half_cheetah, 1000, 4800, "half_cheetah")               \
  BOTH(X, "Hopper", hopper, 1000, 3800, "hopper")                                \
  BOTH(X, "Humanoid", humanoid, 1000, NAN, "humanoid")                           \
  BOTH(X, "HumanoidStandup", humanoid_standup, 1000, NAN, "humanoidstandup")     \
  BOTH(X, "InvertedDoublePendulum", inverted_double_pendulum, 1000, 9100,        \
       "inverted_double_pendulum")                                               \
  BOTH(X, "InvertedPendulum", inverted_pendulum, 1000, 950, "inverted_pendulum") \
  X("Pusher-v5", pusher_v5, 100, 0, "pusher_v5")                                 \
  BOTH(X, "Reacher", reacher, 50, -3.75, "reacher")                              \
  BOTH(X, "Swimmer", swimmer, 1000, 360, "swimmer")                              \
  X("Walker2d-v4", walker2d_v4, 1000, NAN, "walker2d")                           \
  X("Walker2d-v5", walker2d_v5, 1000, NAN, "walker2d_v5")

#define DECLARE_MUJOCO(id, env, limit, goal, model) extern const shoal_env shoal_##env;
#define LIST_MUJOCO(id, env, limit, goal, model) \
  {{id, "mujoco", limit, goal}, {&shoal_##env}, .implied = {{"xml_file", .text = model ".xml"}}},
MUJOCO_TASKS(DECLARE_MUJOCO)
static const shoal_catalog_entry ids[] = {MUJOCO_TASKS(LIST_MUJOCO){{NULL}}};

SHOAL_FAMILY(mujoco) {
  return ids;
}
