// Classic control's cases for the fuzzers and the digests.

#include "envs/cases.h"

static const test_case fuzzed[] = {{"Acrobot-v1"},
                                   {"CartPole-v1"},
                                   {"CartPole-v0"},
                                   {"MountainCar-v0"},
                                   {"MountainCarContinuous-v0"},
                                   {"Pendulum-v1"},
                                   {NULL}};

static const test_case digested[] = {
    {"Acrobot-v1", {{"torque_noise_max", 0.5}, {"link_mass_2", 1.3}}, "noisy"},
    {"Acrobot-v1", .label = "wide start", {{"low", -9}, {"high", 9}}},
    {"Pendulum-v1", {{"g", 1.62}}, "on the moon"},
    {"Pendulum-v1", .label = "huge angles", {{"x_init", 1e200}}},
    {"CartPole-v1", .label = "huge angles", {{"low", -1e9}, {"high", 1e9}}},
    {"MountainCar-v0", .label = "denormals", {{"low", -1e-310}, {"high", 1e-310}}},
    {"Acrobot-v1", .label = "overflow", {{"low", -1e300}, {"high", 1e300}}, .makes_nans = true},
    {"CartPole-v1", .label = "overflow", {{"low", -1e300}, {"high", 1e300}}},
    {"MountainCar-v0", .label = "overflow", {{"low", -1e300}, {"high", 1e300}}},
    {"MountainCarContinuous-v0", .label = "overflow", {{"low", -1e300}, {"high", 1e300}}},
    {"Pendulum-v1", .label = "overflow", {{"y_init", 1e300}}},
    {NULL}};

const family_cases classic_control_cases = {"classic_control", fuzzed, digested};
