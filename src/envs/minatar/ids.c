// The MinAtar ids.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_minatar_asterix);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_minatar_breakout);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_minatar_freeway);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_minatar_seaquest);
SHOAL_DECLARE_VARIANTS(shoal_env, shoal_minatar_space_invaders);

static const shoal_catalog_entry ids[] = {
    {{"Asterix-MinAtar", "minatar", 1000, NAN}, SHOAL_VARIANTS(shoal_minatar_asterix)},
    {{"Breakout-MinAtar", "minatar", 1000, NAN}, SHOAL_VARIANTS(shoal_minatar_breakout)},
    {{"Freeway-MinAtar", "minatar", 2500, NAN}, SHOAL_VARIANTS(shoal_minatar_freeway)},
    {{"Seaquest-MinAtar", "minatar", 1000, NAN}, SHOAL_VARIANTS(shoal_minatar_seaquest)},
    {{"SpaceInvaders-MinAtar", "minatar", 1000, NAN}, SHOAL_VARIANTS(shoal_minatar_space_invaders)},
    {{NULL}}};

SHOAL_FAMILY(minatar) {
  return ids;
}
