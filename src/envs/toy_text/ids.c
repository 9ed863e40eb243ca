#include "envs/catalog.h"

const shoal_catalog_entry shoal_toy_text_ids[] = {{{NULL}}};
