// Toy text's cases for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"Blackjack-v1"},
                                   {"Catch-v0"},
                                   {"CliffWalkingSlippery-v1"},
                                   {"FrozenLake8x8-v1"},
                                   {"NChain-v0"},
                                   {"Taxi-v4", {{"fickle_passenger", 1}}},
                                   {NULL}};

static const test_case digested[] = {
    {"Blackjack-v1", {{"natural", 1}, {"sab", 0}}, "naturals"},
    {"Taxi-v4", {{"is_rainy", 1}, {"fickle_passenger", 1}}, "rainy"},
    {NULL}};

const family_cases toy_text_cases = {"toy_text", fuzzed, digested};
