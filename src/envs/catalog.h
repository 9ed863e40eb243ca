// The catalog: every family's ids in one list, and the lookup of an id and its preset.

#ifndef SHOAL_ENVS_CATALOG_H_
#define SHOAL_ENVS_CATALOG_H_

#include "envs/family.h"

// Returns the entry at `index`, or NULL past the last.
const shoal_catalog_entry* shoal_catalog_at(size_t index);

// Returns the entry for `id`, or NULL with an error that names the nearest ids.
const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error);

// Sets `preset` to the one that the options ask for, or leaves it if they ask for none.
shoal_status shoal_catalog_find_preset(const shoal_catalog_entry* entry,
                                       const shoal_pool_desc* desc, const shoal_preset** preset,
                                       shoal_error* error);

// Returns an entry's env for an instruction set. An env that is compiled once serves them all.
static inline const shoal_env* shoal_catalog_variant(const shoal_catalog_entry* entry,
                                                     shoal_isa isa) {
  return entry->variants[isa] ? entry->variants[isa] : entry->variants[SHOAL_BASELINE];
}

// Returns how many options an entry implies, or 0 for NULL.
static inline size_t shoal_catalog_count_implied(const shoal_catalog_entry* entry) {
  size_t count = 0;
  while (entry && count < SHOAL_MAX_IMPLIED && entry->implied[count].name) count++;
  return count;
}

#endif  // SHOAL_ENVS_CATALOG_H_
