// How a built-in env opens snapshots whose state is not its own: those of earlier releases, and
// those that were saved under other options.
//
// A snapshot holds one named field for each state column or, where a column lists its `parts`, for
// each of those. Restoring copies every field that has the same name, dtype and shape as before.
// An env's `history_` accounts for the rest:
//
//   - A new field, for which one constant is right in every old state, is listed as `optional`.
//   - For any other change the env raises its layout's `version`, and `migrate` converts.
//   - If state depends on an option, `convert` recomputes it or refuses. An option that can never
//     change is simply declared `must_match`.
//
// In each env, every saved field must be copied or read, and every field of today copied, optional
// or written. Otherwise the restore fails and changes nothing, so no state is ever lost in silence.
//
//   static const shoal_optional_field optional[] = {{"state", "friction", 0.5}, {NULL}};
//
//   static void migrate(shoal_migration* old) {  // version 0 kept degrees
//     float degrees = 0;
//     old->read(old, (shoal_values){"degrees", NULL, SHOAL_FLOAT32, 1, &degrees});
//     double radians = degrees * M_PI / 180;
//     old->write(old, (shoal_values){"radians", NULL, SHOAL_FLOAT64, 1, &radians});
//   }
//
//   static const shoal_history history = {optional, migrate};
//   SHOAL_ENV(.layout.version = 1, .history_ = &history, ...);

#ifndef SHOAL_ENVS_MIGRATION_H_
#define SHOAL_ENVS_MIGRATION_H_

#include "shoal/env.h"

// A field that a snapshot may lack.
typedef struct shoal_optional_field {
  const char* column;
  const char* part;  // NULL for a column without parts
  double value;      // what each element then gets; the field's dtype must be able to hold it
} shoal_optional_field;

// One env's elements of one field.
typedef struct shoal_values {
  const char* column;
  const char* part;  // NULL for a column without parts
  shoal_dtype dtype;
  size_t count;
  void* data;
} shoal_values;

// The conversion of one env of an older snapshot. If the snapshot or the state has no field like
// the one named, the restore fails afterwards, so `migrate` needs no checks of its own.
typedef struct shoal_migration {
  uint32_t version;   // the snapshot's, which is below the layout's
  const void* model;  // what `open` made

  // Copies a saved field into `data`, or else zeros. With NULL for `data`, the field is dropped.
  void (*read)(struct shoal_migration* self, shoal_values values);

  // Sets a field of today's state from `data`. It overrides a copied or a default value.
  void (*write)(struct shoal_migration* self, shoal_values values);

  // Returns a field of today's state, perhaps unaligned, to change in place, or NULL if there is
  // none such. It takes no `data`.
  uint8_t* (*edit)(struct shoal_migration* self, shoal_values values);
} shoal_migration;

// The conversion of one env of a snapshot that has other options. A mask has a bit for each option.
typedef struct shoal_conversion {
  shoal_migration* fields;      // reads the snapshot, and writes the state
  const shoal_option* saved;    // the snapshot's options, in the order declared, without texts
  const shoal_option* options;  // those of the env that restores it
  uint32_t changed;             // the mask of those that differ
  bool has_started;             // the env has been reset; if not, no refusal counts
  void* scratch;                // what `open_scratch` made
  const shoal_data* data;       // with the params of the envs that restore it, and no state
  size_t row;                   // of the env that restores it, or of the first if several do
} shoal_conversion;

// Returns the mask of one option if it has changed, and otherwise 0.
static inline uint32_t shoal_changed(const shoal_conversion* conversion, int option) {
  return conversion->changed & 1U << option;
}

// Returns the steps that the env has taken since its reset.
static inline int32_t shoal_saved_elapsed(const shoal_conversion* conversion) {
  int32_t elapsed = 0;
  conversion->fields->read(conversion->fields,
                           (shoal_values){"_elapsed", NULL, SHOAL_INT32, 1, &elapsed});
  return elapsed;
}

// How an env's state differs between releases and between options. Any member may be NULL.
typedef struct shoal_history_ {
  const shoal_optional_field* optional;   // ends at the first without a column
  void (*migrate)(shoal_migration* old);  // converts from any older version to the present one

  // Makes the state what it would be under the new options, after any `migrate`. It returns the
  // mask of the options for which it cannot, and the restore then fails and names them.
  uint32_t (*convert)(const shoal_conversion* conversion);
} shoal_history;

#endif  // SHOAL_ENVS_MIGRATION_H_
