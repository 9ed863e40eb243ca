#include "envs/catalog.h"

#include <pthread.h>
#include <string.h>

#include "base/suggest.h"

// CMakeLists.txt defines SHOAL_FAMILIES as FAMILY(name) for each family.
#define FAMILY(name) SHOAL_FAMILY(name);
SHOAL_FAMILIES
#undef FAMILY

static struct {
  const shoal_catalog_entry* (*list_ids)(void);
  const shoal_catalog_entry* entries;
  size_t count;
} families[] = {
#define FAMILY(name) {shoal_##name##_ids},
    SHOAL_FAMILIES
#undef FAMILY
};

enum { NUM_FAMILIES = sizeof families / sizeof *families };

static void list_families(void) {
  for (size_t i = 0; i < NUM_FAMILIES; i++) {
    families[i].entries = families[i].list_ids();
    while (families[i].entries[families[i].count].listing.id) families[i].count++;
  }
}

const shoal_catalog_entry* shoal_catalog_at(size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, list_families);
  for (size_t i = 0; i < NUM_FAMILIES; i++) {
    if (index < families[i].count) return &families[i].entries[index];
    index -= families[i].count;
  }
  return NULL;
}

const shoal_listing* shoal_listing_at(size_t index) {
  const shoal_catalog_entry* entry = shoal_catalog_at(index);
  return entry ? &entry->listing : NULL;
}

static const char* id_at(const void* unused, size_t index) {
  (void)unused;
  const shoal_listing* listing = shoal_listing_at(index);
  return listing ? listing->id : NULL;
}

const shoal_catalog_entry* shoal_catalog_find(const char* id, shoal_error* error) {
  const shoal_catalog_entry* entry = NULL;
  for (size_t i = 0; (entry = shoal_catalog_at(i)); i++) {
    if (strcmp(id, entry->listing.id) == 0) return entry;
  }
  shoal_fail_unknown(error, "env id", id, id_at, NULL);
  return NULL;
}

static const char* preset_name_at(const void* presets, size_t index) {
  return ((const shoal_preset*)presets)[index].name;
}

shoal_status shoal_catalog_find_preset(const shoal_catalog_entry* entry,
                                       const shoal_pool_desc* desc, const shoal_preset** preset,
                                       shoal_error* error) {
  for (size_t i = 0; entry->presets && desc->options && i < desc->num_options; i++) {
    const shoal_option* option = &desc->options[i];
    if (!option->name || !option->text || strcmp(option->name, "preset") != 0) continue;
    const shoal_preset* found = entry->presets;
    while (found->name && strcmp(found->name, option->text) != 0) found++;
    if (!found->name)
      return shoal_fail_unknown(error, "preset", option->text, preset_name_at, entry->presets);
    *preset = found;
  }
  return SHOAL_OK;
}
