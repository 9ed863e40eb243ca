// The cases of Pgx's games for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"pgx/connect_four"},
                                   {"pgx/go_19x19"},
                                   {"pgx/go_9x9"},
                                   {"pgx/hex"},
                                   {"pgx/othello"},
                                   {"pgx/tic_tac_toe", {{"obs_per_player", 1}}},
                                   {NULL}};

const family_cases pgx_cases = {"pgx", fuzzed};
