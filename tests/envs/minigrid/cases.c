// Minigrid's cases for the fuzzers.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"MiniGrid-Dynamic-Obstacles-6x6-v0"},
                                   {"MiniGrid-KeyCorridorS3R2-v0", {{"agent_view_size", 5}}},
                                   {"MiniGrid-PutNear-6x6-N2-v0"},
                                   {NULL}};

const family_cases minigrid_cases = {"minigrid", fuzzed};
