// Box2D's cases for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {
    {"LunarLander-v3", {{"enable_wind", 1}}}, {"BipedalWalkerHardcore-v3"}, {NULL}};

const family_cases box2d_cases = {"box2d", fuzzed, .is_costly = true};
