// dm_control's suite has no cases in C, because Python loads and binds MuJoCo's library.

#include "envs/cases.h"

const family_cases dm_control_cases = {"dm_control", .needs_python = true};
