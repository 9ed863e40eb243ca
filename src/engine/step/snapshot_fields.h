// The fields and options of a snapshot, as they lie in a batch and as they lie in its bytes. Only
// the files snapshot_*.c use this.

#ifndef SHOAL_ENGINE_STEP_SNAPSHOT_FIELDS_H_
#define SHOAL_ENGINE_STEP_SNAPSHOT_FIELDS_H_

#include <string.h>

#include "engine/step/snapshot.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied without swapping");

// A field's dtype and shape, for one env.
typedef struct field_type {
  shoal_dtype dtype;
  int rank;
  int32_t shape[SHOAL_MAX_ARRAY_RANK];
} field_type;

static inline bool are_same_type(field_type one, field_type other) {
  return one.dtype == other.dtype && one.rank == other.rank &&
         memcmp(one.shape, other.shape, (size_t)one.rank * sizeof *one.shape) == 0;
}

//----------------------------------------- in the state ------------------------------------------

// A field of a batch's state: a whole column, or one part of a column that holds a struct.
typedef struct state_field {
  size_t column;
  const shoal_part* part;  // NULL for the whole column
} state_field;

static inline state_field first_field_of(const shoal_descriptor* descriptor, size_t column) {
  while (column < descriptor->num_columns && descriptor->columns[column].is_drawn) column++;
  bool exists = column < descriptor->num_columns;
  return (state_field){column, exists ? descriptor->columns[column].parts : NULL};
}

static inline state_field next_field(const shoal_descriptor* descriptor, state_field field) {
  if (field.part && field.part[1].name) return (state_field){field.column, field.part + 1};
  return first_field_of(descriptor, field.column + 1);
}

#define FOR_EACH_FIELD(descriptor, field)                 \
  for (state_field field = first_field_of(descriptor, 0); \
       (field).column < (descriptor)->num_columns; (field) = next_field(descriptor, field))

// Returns where a field lies in a row of its column. A whole column has the name "".
static inline shoal_part extent_of(const shoal_descriptor* descriptor, state_field field) {
  const shoal_array_spec* column = &descriptor->columns[field.column];
  return field.part ? *field.part
                    : (shoal_part){"", column->dtype, 0, shoal_array_elements(column)};
}

static inline field_type type_of(const shoal_descriptor* descriptor, state_field field) {
  if (field.part) {
    return (field_type){field.part->dtype, field.part->count > 1, {(int32_t)field.part->count}};
  }
  const shoal_array_spec* column = &descriptor->columns[field.column];
  field_type type = {column->dtype, shoal_array_rank(column)};
  memcpy(type.shape, column->shape, sizeof type.shape);
  return type;
}

// Copies one env's elements of a field. If the extent has a stride, each side uses its own.
static inline void copy_elements(shoal_part extent, uint8_t* to, size_t to_stride,
                                 const uint8_t* from, size_t from_stride) {
  size_t size = shoal_dtype_size(extent.dtype);
  if (!extent.stride) memcpy(to, from, extent.count * size);
  for (size_t i = 0; extent.stride && i < extent.count; i++) {
    memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

//----------------------------------------- in the bytes ------------------------------------------

// A field of a snapshot. One that was not found has no dtype.
typedef struct saved_field {
  shoal_bytes column;
  shoal_bytes part;
  field_type type;
  shoal_bytes rows;  // every env's values, perhaps unaligned
} saved_field;

// A position among a snapshot's fields. It never reads past the end: it fails, and gives zeros.
typedef struct field_reader {
  shoal_snapshot_header header;
  shoal_bytes rest;
  bool has_failed;
} field_reader;

// Reads a snapshot's header, and returns a reader at its first field.
field_reader shoal_snapshot_open(shoal_bytes snapshot);

// Reads the next field.
saved_field shoal_snapshot_next(field_reader* reader);

static inline bool is_text(shoal_bytes text, const char* expected) {
  return text.size == strlen(expected) &&
         (!text.size || memcmp(text.data, expected, text.size) == 0);
}

static inline shoal_bytes as_bytes(const char* text) {
  return (shoal_bytes){(const uint8_t*)text, strlen(text)};
}

// Returns whether a saved field has these names. NULL stands for no part.
static inline bool is_named(const saved_field* field, const char* column, const char* part) {
  return is_text(field->column, column) && is_text(field->part, part ? part : "");
}

// Returns every env's phase, from a snapshot that has the descriptor's fields in order.
static inline shoal_bytes phases_of(const shoal_descriptor* descriptor, shoal_bytes snapshot) {
  field_reader reader = shoal_snapshot_open(snapshot);
  shoal_bytes phases = {0};
  FOR_EACH_FIELD(descriptor, field) {
    shoal_bytes rows = shoal_snapshot_next(&reader).rows;
    if (field.column == descriptor->num_env_columns + SHOAL_PHASE) phases = rows;
  }
  return phases;
}

//-------------------------------------------- options --------------------------------------------

// An option of a snapshot, in the form that shoal_descriptor's `saved_options` describes.
typedef struct saved_option {
  shoal_bytes name;
  shoal_bytes word;
  double number;
  double second;
} saved_option;

// Reads the number of options, after the last field. It is 0 in format 1.
size_t shoal_snapshot_count_options(field_reader* reader);

// Reads the next option.
saved_option shoal_snapshot_next_option(field_reader* reader);

// How a snapshot's options differ from a batch's. A mask has a bit for each of the env's options.
typedef struct option_changes {
  uint32_t changed;
  uint32_t refused;                      // those of them that the state cannot carry over to
  saved_option saved[SHOAL_MAX_FIELDS];  // by option, where it has changed
} option_changes;

// Compares a whole snapshot's options with the batch's, and marks those that `must_match` as
// refused. An option that only one of the two records counts as unchanged.
void shoal_snapshot_compare_options(const shoal_batch* batch, shoal_bytes snapshot,
                                    option_changes* changes);

// Fills `resolved` with the snapshot's options, as an env reads them. It fails if the env would not
// accept them.
shoal_status shoal_snapshot_resolve_options(const shoal_batch* batch, const option_changes* changes,
                                            shoal_option resolved[SHOAL_MAX_FIELDS],
                                            shoal_error* error);

// Appends to an error the refused options or, if there are none, all that have changed.
void shoal_snapshot_name_options(const shoal_batch* batch, const option_changes* changes,
                                 shoal_error* error);

// Appends to an error the options that can make a model hash differ.
void shoal_snapshot_name_model_options(const shoal_batch* batch, const option_changes* changes,
                                       shoal_error* error);

//-------------------------------------------- upgrade --------------------------------------------

// Rewrites a whole snapshot of the batch's env so that it has today's fields, in today's order, as
// they would be in `envs` under the batch's options. It adds to `changes->refused` those that the
// env cannot convert to. On success, the caller must free `upgraded->data`.
shoal_status shoal_snapshot_upgrade(const shoal_batch* batch, shoal_bytes snapshot,
                                    shoal_selection envs, option_changes* changes,
                                    shoal_bytes* upgraded, shoal_error* error);

#endif  // SHOAL_ENGINE_STEP_SNAPSHOT_FIELDS_H_
