// The ids of gymnax's bsuite and misc envs. Each time limit is its default max_steps_in_episode.
//
// An env whose limit follows its options, or shows in its observation, sets the limit when it
// opens. It lists none here, or else gymnasium.make would leave it to a TimeLimit of that fixed
// length.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_catch);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_deep_sea);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_discounting_chain);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_memory_chain);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_simple_bandit);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_umbrella_chain);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_bernoulli_bandit);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_four_rooms);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_frozen_lake);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_gaussian_bandit);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_meta_maze);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_point_robot);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_pong);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_reacher);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_snake);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_gymnax_swimmer);

static const shoal_catalog_entry ids[] = {
    {{"Catch-bsuite", "gymnax", 1000, NAN}, SHOAL_VARIANTS(shoal_gymnax_catch)},
    {{"DeepSea-bsuite", "gymnax", 0, NAN}, SHOAL_VARIANTS(shoal_gymnax_deep_sea)},
    {{"DiscountingChain-bsuite", "gymnax", 0, NAN}, SHOAL_VARIANTS(shoal_gymnax_discounting_chain)},
    {{"MemoryChain-bsuite", "gymnax", 1000, NAN}, SHOAL_VARIANTS(shoal_gymnax_memory_chain)},
    {{"SimpleBandit-bsuite", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_simple_bandit)},
    {{"UmbrellaChain-bsuite", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_umbrella_chain)},
    {{"BernoulliBandit-misc", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_bernoulli_bandit)},
    {{"FourRooms-misc", "gymnax", 500, NAN}, SHOAL_VARIANTS(shoal_gymnax_four_rooms)},
    {{"FrozenLake-misc", "gymnax", 0, NAN}, SHOAL_VARIANTS(shoal_gymnax_frozen_lake)},
    {{"GaussianBandit-misc", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_gaussian_bandit)},
    {{"MetaMaze-misc", "gymnax", 200, NAN}, SHOAL_VARIANTS(shoal_gymnax_meta_maze)},
    {{"PointRobot-misc", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_point_robot)},
    {{"Pong-misc", "gymnax", 1000, NAN}, SHOAL_VARIANTS(shoal_gymnax_pong)},
    {{"Reacher-misc", "gymnax", 100, NAN}, SHOAL_VARIANTS(shoal_gymnax_reacher)},
    {{"Snake-misc", "gymnax", 1000, NAN}, SHOAL_VARIANTS(shoal_gymnax_snake)},
    {{"Swimmer-misc", "gymnax", 500, NAN}, SHOAL_VARIANTS(shoal_gymnax_swimmer)},
    {{NULL}}};

SHOAL_FAMILY(gymnax) {
  return ids;
}
