// Compares the options that a snapshot was saved under with a batch's, and names them in errors.

#include <math.h>

#include "engine/model/options.h"
#include "engine/step/snapshot_fields.h"

_Static_assert(SHOAL_MAX_FIELDS <= 32, "a mask of options has 32 bits");

//------------------------------------------- comparing -------------------------------------------

static bool are_same(double one, double other) {
  return one == other || (isnan(one) && isnan(other));
}

void shoal_snapshot_compare_options(const shoal_batch* batch, shoal_bytes snapshot,
                                    option_changes* changes) {
  changes->changed = changes->refused = 0;
  field_reader reader = shoal_snapshot_open(snapshot);
  for (size_t i = 0; i < reader.header.num_fields; i++) shoal_snapshot_next(&reader);

  for (size_t left = shoal_snapshot_count_options(&reader); left > 0; left--) {
    saved_option saved = shoal_snapshot_next_option(&reader);
    for (size_t i = 0; i < batch->num_options; i++) {
      const shoal_saved_option* own = &batch->descriptor.saved_options[i];
      if (!own->name || !is_text(saved.name, own->name)) continue;
      if (batch->env->options[i].is_param && (isnan(saved.number) || isnan(own->number))) break;
      if (is_text(saved.word, own->word) && are_same(saved.number, own->number) &&
          are_same(saved.second, own->second)) {
        break;
      }
      changes->saved[i] = saved;
      changes->changed |= 1U << i;
      if (batch->env->options[i].must_match) changes->refused |= 1U << i;
    }
  }
}

shoal_status shoal_snapshot_resolve_options(const shoal_batch* batch, const option_changes* changes,
                                            shoal_option resolved[SHOAL_MAX_FIELDS],
                                            shoal_error* error) {
  memcpy(resolved, batch->options, sizeof batch->options);
  for (size_t i = 0; i < batch->num_options; i++) {
    const shoal_option_spec* spec = &batch->env->options[i];
    const saved_option* saved = &changes->saved[i];
    if (!(changes->changed >> i & 1) || spec->is_text) continue;
    shoal_option given = {spec->name, saved->number, saved->second,
                          spec->is_range || !are_same(saved->number, saved->second)};
    for (const char* const* word = spec->words; word && *word; word++) {
      if (is_text(saved->word, *word)) given.text = *word;
    }
    if (shoal_options_apply("the snapshot's option", batch->env->options, &given, 1, resolved,
                            error)) {
      return SHOAL_BAD_VALUE;
    }
  }
  return SHOAL_OK;
}

//-------------------------------------------- errors ---------------------------------------------

__attribute__((format(printf, 2, 3))) static void append(shoal_error* error, const char* format,
                                                         ...) {
  if (!error) return;
  size_t used = strlen(error->message);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
  va_end(arguments);
}

static void append_value(shoal_error* error, shoal_bytes word, double number, double second) {
  if (word.size) {
    append(error, "'%.*s'", (int)word.size, word.data);
  } else if (isnan(number)) {
    append(error, "None");
  } else if (number == second) {
    append(error, "%.15g", number);
  } else {
    append(error, "(%.15g, %.15g)", number, second);
  }
}

void shoal_snapshot_name_options(const shoal_batch* batch, const option_changes* changes,
                                 shoal_error* error) {
  uint32_t named = changes->refused ? changes->refused : changes->changed;
  for (size_t i = 0; i < batch->num_options; i++) {
    if (!(named >> i & 1)) continue;
    const shoal_saved_option* own = &batch->descriptor.saved_options[i];
    const saved_option* saved = &changes->saved[i];
    if (batch->env->options[i].is_text) {
      append(error, "; it has another %s", own->name);
      continue;
    }
    append(error, "; it has %s=", own->name);
    append_value(error, saved->word, saved->number, saved->second);
    append(error, ", not ");
    append_value(error, as_bytes(own->word), own->number, own->second);
  }
}

void shoal_snapshot_name_model_options(const shoal_batch* batch, const option_changes* changes,
                                       shoal_error* error) {
  // A snapshot keeps no path, so any text may be the cause. A preset is part of the env's name.
  for (size_t i = 0; !changes->refused && i < batch->num_options; i++) {
    const shoal_option_spec* spec = &batch->env->options[i];
    if (!spec->is_text || spec->name[0] == '_' || strcmp(spec->name, "preset") == 0) continue;
    append(error, "; check option %s", spec->name);
  }
  shoal_snapshot_name_options(batch, changes, error);
}
