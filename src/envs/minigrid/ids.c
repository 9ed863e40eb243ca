#include "envs/catalog.h"

const shoal_catalog_entry shoal_minigrid_ids[] = {{{NULL}}};
