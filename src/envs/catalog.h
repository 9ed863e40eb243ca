// The built-in ids.

#ifndef SHOAL_ENVS_CATALOG_H_
#define SHOAL_ENVS_CATALOG_H_

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/pool.h"

typedef struct shoal_catalog_entry {
  shoal_listing listing;
  const shoal_env* variants[SHOAL_NUM_ISAS];
} shoal_catalog_entry;

// Returns the entry for `id`, or NULL with an error that names the nearest ids.
const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error);

#endif  // SHOAL_ENVS_CATALOG_H_
