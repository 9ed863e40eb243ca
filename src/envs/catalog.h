// The built-in ids.

#ifndef SHOAL_ENVS_CATALOG_H_
#define SHOAL_ENVS_CATALOG_H_

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/pool.h"

// Another env that the option "preset" puts in the place of an id's own.
typedef struct shoal_preset {
  const char* name;
  const shoal_env* env;
  int32_t max_episode_steps;
} shoal_preset;

enum { SHOAL_MAX_IMPLIED = 6 };

typedef struct shoal_catalog_entry {
  shoal_listing listing;
  const shoal_env* variants[SHOAL_NUM_ISAS];
  const shoal_preset* presets;              // NULL, or up to one without a name
  shoal_option implied[SHOAL_MAX_IMPLIED];  // what the id says, where several ids share an env
} shoal_catalog_entry;

static inline size_t shoal_catalog_count_implied(const shoal_catalog_entry* entry) {
  size_t count = 0;
  while (entry && count < SHOAL_MAX_IMPLIED && entry->implied[count].name) count++;
  return count;
}

// A family's own list of ids, up to one without an id. Each has its baseline variant alone.
extern const shoal_catalog_entry shoal_toy_text_ids[], shoal_minigrid_ids[];

// Returns the entry for `id`, or NULL with an error that names the nearest ids.
const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error);

// Sets `preset` to the one that the options ask for, or leaves it if they ask for none.
shoal_status shoal_catalog_find_preset(const shoal_catalog_entry* entry,
                                       const shoal_pool_desc* desc, const shoal_preset** preset,
                                       shoal_error* error);

#endif  // SHOAL_ENVS_CATALOG_H_
