// The toy text ids.

#include <math.h>

#include "envs/catalog.h"

extern const shoal_env shoal_blackjack, shoal_catch, shoal_cliff_walking, shoal_frozen_lake,
    shoal_n_chain, shoal_taxi;

const shoal_catalog_entry shoal_toy_text_ids[] = {
    {{"Blackjack-v1", "toy_text", 0, NAN}, {&shoal_blackjack}},
    {{"Catch-v0", "toy_text", 0, NAN}, {&shoal_catch}},
    {{"CliffWalking-v1", "toy_text", 0, NAN}, {&shoal_cliff_walking}},
    {{"CliffWalkingSlippery-v1", "toy_text", 0, NAN},
     {&shoal_cliff_walking},
     .implied = {{"is_slippery", 1}}},
    {{"FrozenLake-v1", "toy_text", 100, 0.7},
     {&shoal_frozen_lake},
     .implied = {{"map_name", .text = "4x4"}}},
    {{"FrozenLake8x8-v1", "toy_text", 200, 0.85},
     {&shoal_frozen_lake},
     .implied = {{"map_name", .text = "8x8"}}},
    {{"NChain-v0", "toy_text", 1000, NAN}, {&shoal_n_chain}},
    {{"Taxi-v4", "toy_text", 200, 8}, {&shoal_taxi}},
    {{NULL}}};
