// The cases of gymnax's bsuite and misc envs for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {
    {"Catch-bsuite"},
    {"DeepSea-bsuite", {{"deterministic", 0}}},
    {"DiscountingChain-bsuite"},
    {"MemoryChain-bsuite", {{"num_bits", 3}}},
    {"SimpleBandit-bsuite"},
    {"UmbrellaChain-bsuite", {{"n_distractor", 2}}},
    {"BernoulliBandit-misc"},
    {"FourRooms-misc", {{"use_visual_obs", 1}, {"resample_init_pos", 1}, {"resample_goal_pos", 1}}},
    {"FrozenLake-misc"},
    {"GaussianBandit-misc"},
    {"MetaMaze-misc", {{"rf_size", 5}}},
    {"PointRobot-misc"},
    {"Pong-misc", {{"width", 9}, {"height", 7}}},
    {"Reacher-misc"},
    {"Snake-misc", {{"height", 3}, {"width", 6}}},
    {"Swimmer-misc"},
    {NULL}};

static const test_case digested[] = {{"DeepSea-bsuite", {{"deterministic", 0}}, "windy"}, {NULL}};

const family_cases gymnax_cases = {"gymnax", fuzzed, digested};
