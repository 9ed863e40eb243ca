// The cases of MPE2's tasks for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {
    {"mpe2/collect_treasure_v1", {{"benchmark_data", 1}, {"num_landmark_neighbors", 8}}},
    {"mpe2/simple_adversary_v3", {{"benchmark_data", 1}}},
    {"mpe2/simple_crypto_v3", {{"benchmark_data", 1}}},
    {"mpe2/simple_formation_v2", {{"terminate_on_success", 1}}},
    {"mpe2/simple_line_v2"},
    {"mpe2/simple_push_v3", {{"radius", 1}}},
    {"mpe2/simple_reference_v3", {{"continuous_actions", 1}}},
    {"mpe2/simple_speaker_listener_v4"},
    {"mpe2/simple_spread_v4", {{"curriculum", 1}, {"benchmark_data", 1}}},
    {"mpe2/simple_tag_v4", {{"curriculum", 1}, {"radius", 1}, {"knn_mode", .text = "masked"}}},
    {"mpe2/simple_v3"},
    {"mpe2/simple_world_comm_v3", {{"num_agent_neighbors", 3}, {"radius", 1}}},
    {NULL}};

const family_cases mpe2_cases = {"mpe2", fuzzed};
