// Gymnasium's MuJoCo tasks have no cases in C, because Python loads and binds MuJoCo's library.

#include "envs/cases.h"

const family_cases mujoco_cases = {"mujoco", .needs_python = true};
