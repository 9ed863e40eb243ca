// Minigrid's cases for the fuzzers.

#include "envs/cases.h"

static const test_case fuzzed[] = {
    {"MiniGrid-Dynamic-Obstacles-6x6-v0"},
    {"MiniGrid-KeyCorridorS3R2-v0", {{"agent_view_size", 5}}},
    {"MiniGrid-PutNear-6x6-N2-v0"},
    {"MiniGrid-Unlock-v0", {{"obs_type", .text = "full"}, {"image_only", 1}}},
    {"MiniGrid-LavaGapS5-v0", {{"obs_type", .text = "rgb_full"}, {"tile_size", 2}}},
    {"MiniGrid-DoorKey-5x5-v0",
     {{"obs_type", .text = "rgb_partial"}, {"tile_size", 1}, {"agent_pov", 1}}},
    {NULL}};

const family_cases minigrid_cases = {"minigrid", fuzzed};
