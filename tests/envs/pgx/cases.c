// The cases of Pgx's games for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"pgx/2048"},
                                   {"pgx/animal_shogi", {{"obs_per_player", 1}}},
                                   {"pgx/backgammon"},
                                   {"pgx/chess"},
                                   {"pgx/connect_four"},
                                   {"pgx/gardner_chess", {{"obs_per_player", 1}}},
                                   {"pgx/go_19x19"},
                                   {"pgx/go_9x9"},
                                   {"pgx/hex"},
                                   {"pgx/kuhn_poker"},
                                   {"pgx/leduc_holdem", {{"obs_per_player", 1}}},
                                   {"pgx/othello"},
                                   {"pgx/shogi", {{"obs_per_player", 1}}},
                                   {"pgx/tic_tac_toe", {{"obs_per_player", 1}}},
                                   {NULL}};

const family_cases pgx_cases = {"pgx", fuzzed};
