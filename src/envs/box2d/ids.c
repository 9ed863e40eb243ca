// The Box2D ids.

#include "envs/family.h"

extern const shoal_env shoal_box2d_bipedal_walker, shoal_box2d_lunar_lander;

static const shoal_catalog_entry ids[] = {
    {{"BipedalWalker-v3", "box2d", 1600, 300}, {&shoal_box2d_bipedal_walker}},
    {{"BipedalWalkerHardcore-v3", "box2d", 2000, 300},
     {&shoal_box2d_bipedal_walker},
     .implied = {{"hardcore", 1}}},
    {{"LunarLander-v3", "box2d", 1000, 200}, {&shoal_box2d_lunar_lander}},
    {{"LunarLanderContinuous-v3", "box2d", 1000, 200},
     {&shoal_box2d_lunar_lander},
     .implied = {{"continuous", 1}}},
    {{NULL}}};

SHOAL_FAMILY(box2d) {
  return ids;
}
