// The toy text ids.

#include "envs/family.h"

extern const shoal_env shoal_toy_text_blackjack, shoal_toy_text_catch, shoal_toy_text_cliff_walking,
    shoal_toy_text_frozen_lake, shoal_toy_text_n_chain, shoal_toy_text_taxi;

static const shoal_catalog_entry ids[] = {
    {{"Blackjack-v1", "toy_text", 0, NAN}, {&shoal_toy_text_blackjack}},
    {{"Catch-v0", "toy_text", 0, NAN}, {&shoal_toy_text_catch}},
    {{"CliffWalking-v1", "toy_text", 0, NAN}, {&shoal_toy_text_cliff_walking}},
    {{"CliffWalkingSlippery-v1", "toy_text", 0, NAN},
     {&shoal_toy_text_cliff_walking},
     .implied = {{"is_slippery", 1}}},
    {{"FrozenLake-v1", "toy_text", 100, 0.7},
     {&shoal_toy_text_frozen_lake},
     .implied = {{"map_name", .text = "4x4"}}},
    {{"FrozenLake8x8-v1", "toy_text", 200, 0.85},
     {&shoal_toy_text_frozen_lake},
     .implied = {{"map_name", .text = "8x8"}}},
    {{"NChain-v0", "toy_text", 1000, NAN}, {&shoal_toy_text_n_chain}},
    {{"Taxi-v4", "toy_text", 200, 8}, {&shoal_toy_text_taxi}},
    {{NULL}}};

SHOAL_FAMILY(toy_text) {
  return ids;
}
