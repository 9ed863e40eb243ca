// BabyAI's cases for the fuzzers.

#include "envs/cases.h"

static const test_case fuzzed[] = {
    {"BabyAI-MiniBossLevel-v0"},
    {"BabyAI-PutNextS5N2Carrying-v1", {{"done_actions", 1}, {"obs_type", .text = "full"}}},
    {NULL}};

const family_cases babyai_cases = {"babyai", fuzzed};
