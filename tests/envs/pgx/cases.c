// The cases of Pgx's games for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"pgx/animal_shogi", {{"obs_per_player", 1}}},
                                   {"pgx/connect_four"},
                                   {"pgx/shogi", {{"obs_per_player", 1}}},
                                   {"pgx/tic_tac_toe", {{"obs_per_player", 1}}},
                                   {NULL}};

const family_cases pgx_cases = {"pgx", fuzzed};
