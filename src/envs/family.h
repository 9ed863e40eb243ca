// What a family of built-in envs gives the catalog: the list of its ids.
//
// A family is a folder of src/envs, and CMakeLists.txt names it in one line. The folder's
// family.cmake says how its files are compiled, and its ids.c defines one function:
//
//   #include "envs/family.h"
//
//   extern const shoal_env shoal_maze_corridor;  // from maze/corridor.c
//
//   SHOAL_FAMILY(maze) {
//     static const shoal_catalog_entry ids[] = {
//         // the id, the folder, the time limit or 0, and the reward threshold or NAN
//         {{"Corridor-v0", "maze", 200, NAN}, {&shoal_maze_corridor}},
//         {{NULL}}};
//     return ids;
//   }
//
// A file among the VARIANTS is declared with SHOAL_DECLARE_VARIANTS instead, as classic control's
// are. docs/architecture.md has the whole recipe.

#ifndef SHOAL_ENVS_FAMILY_H_
#define SHOAL_ENVS_FAMILY_H_

#include <math.h>

#include "base/isa.h"
#include "shoal/env.h"
#include "shoal/pool.h"

// An env that replaces an id's own when the option "preset" names it.
typedef struct shoal_preset {
  const char* name;
  const shoal_env* env;
  int32_t max_episode_steps;
} shoal_preset;

enum { SHOAL_MAX_IMPLIED = 6 };

// One built-in id.
typedef struct shoal_catalog_entry {
  shoal_listing listing;

  // The env, by instruction set: SHOAL_VARIANTS(name), or {&name} if it is compiled only once.
  const shoal_env* variants[SHOAL_NUM_ISAS];

  // Optional: a list that ends at the first preset without a name.
  const shoal_preset* presets;

  // The options that the id stands for, where several ids share an env.
  shoal_option implied[SHOAL_MAX_IMPLIED];

  // How many of those, from the last, are only for the id's own env and not for a preset.
  size_t num_hidden_from_presets;
} shoal_catalog_entry;

// Starts the definition of the function that returns a family's entries, in a list that ends at the
// first without an id. The catalog calls it once, and the list must last for ever.
#define SHOAL_FAMILY(name) const shoal_catalog_entry* shoal_##name##_ids(void)

#endif  // SHOAL_ENVS_FAMILY_H_
