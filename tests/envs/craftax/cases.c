// Craftax's cases for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"Craftax-Classic-Symbolic-v1"},
                                   {"Craftax-Symbolic-v1"},
                                   {"Craftax-Symbolic-v1", {{"god_mode", 1}}},
                                   {NULL}};

const family_cases craftax_cases = {"craftax", fuzzed, .is_costly = true};
