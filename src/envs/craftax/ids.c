// The Craftax ids.

#include "envs/family.h"

SHOAL_DECLARE_VARIANTS(shoal_env, shoal_craftax_classic);
extern const shoal_env shoal_craftax_full;

static const shoal_catalog_entry ids[] = {
    {{"Craftax-Classic-Symbolic-v1", "craftax", 10000, NAN}, SHOAL_VARIANTS(shoal_craftax_classic)},
    {{"Craftax-Symbolic-v1", "craftax", 100000, NAN}, {&shoal_craftax_full}},
    {{NULL}}};

SHOAL_FAMILY(craftax) {
  return ids;
}
