// MinAtar's cases for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"Asterix-MinAtar"},
                                   {"Breakout-MinAtar"},
                                   {"Freeway-MinAtar", {{"use_minimal_action_set", 0}}},
                                   {"Seaquest-MinAtar"},
                                   {"SpaceInvaders-MinAtar"},
                                   {NULL}};

const family_cases minatar_cases = {"minatar", fuzzed};
