// Rewrites a snapshot so that it has the batch's fields and options, by the rules in
// envs/migration.h.
//
// The new snapshot starts with every value zero, and gets the fields that can be copied, then the
// defaults of optional ones, and then what the env's `migrate` and `convert` write.

#include <stdio.h>
#include <stdlib.h>

#include "engine/step/snapshot_fields.h"
#include "envs/migration.h"

// A snapshot's fields. Each must be accounted for in every env: read if old, and filled if new.
typedef struct field_table {
  struct table_entry {
    saved_field field;
    size_t envs_done;  // how many envs it is accounted for in, from the first without a gap
  } * entries;
  size_t count;
} field_table;

typedef struct table_entry table_entry;

typedef struct upgrade {
  shoal_migration migration;  // first, so that its functions can find the rest
  const shoal_batch* batch;
  size_t num_envs;
  size_t env;  // the one being migrated
  field_table old;
  field_table today;
  char mismatch[SHOAL_NAME_BYTES];  // the first field that is named in vain, or is left unfilled
} upgrade;

static shoal_status fail_no_memory(shoal_error* error) {
  return shoal_fail(error, SHOAL_NO_MEMORY, "out of memory for converting the snapshot");
}

static bool read_table(shoal_bytes snapshot, field_table* table) {
  field_reader reader = shoal_snapshot_open(snapshot);
  table->entries = calloc(reader.header.num_fields + (size_t)1, sizeof *table->entries);
  for (; table->entries && table->count < reader.header.num_fields; table->count++) {
    table->entries[table->count].field = shoal_snapshot_next(&reader);
  }
  return table->entries;
}

static table_entry* find_entry(const field_table* table, const char* column, const char* part) {
  for (size_t i = 0; i < table->count; i++) {
    if (is_named(&table->entries[i].field, column, part)) return &table->entries[i];
  }
  return NULL;
}

static void note_mismatch(upgrade* self, shoal_bytes column, shoal_bytes part) {
  if (*self->mismatch) return;
  (void)snprintf(self->mismatch, sizeof self->mismatch, "%.*s%s%.*s", (int)column.size, column.data,
                 part.size ? "." : "", (int)part.size, part.data);
}

//------------------------------------- copies and defaults ---------------------------------------

static const shoal_optional_field* find_optional(const shoal_array_spec* column,
                                                 const saved_field* field) {
  for (const shoal_optional_field* each = column->optional; each && each->column; each++) {
    if (is_named(field, each->column, each->part)) return each;
  }
  return NULL;
}

// Sets every element of a field to one number.
static void fill(const saved_field* field, double number) {
  union {
    double as_float64;
    float as_float32;
    uint64_t as_integer;  // little-endian, so a narrower one is its first bytes
  } value = {number};
  if (field->type.dtype == SHOAL_FLOAT32) {
    value.as_float32 = (float)number;
  } else if (field->type.dtype != SHOAL_FLOAT64) {
    value.as_integer = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
  }
  size_t size = shoal_dtype_size(field->type.dtype);
  for (size_t at = 0; at < field->rows.size; at += size) {
    memcpy((uint8_t*)field->rows.data + at, &value, size);
  }
}

// A saved field of another type is not absent: it may come from other options, so has no default.
static void copy_or_default(upgrade* self) {
  const shoal_descriptor* descriptor = &self->batch->descriptor;
  state_field field = first_field_of(descriptor, 0);
  for (size_t i = 0; i < self->today.count; i++, field = next_field(descriptor, field)) {
    table_entry* fresh = &self->today.entries[i];
    const shoal_array_spec* column = &descriptor->columns[field.column];
    table_entry* old = find_entry(&self->old, column->name, field.part ? field.part->name : NULL);
    const shoal_optional_field* optional = old ? NULL : find_optional(column, &fresh->field);
    if (old && are_same_type(old->field.type, fresh->field.type)) {
      memcpy((uint8_t*)fresh->field.rows.data, old->field.rows.data, old->field.rows.size);
      old->envs_done = fresh->envs_done = SIZE_MAX;
    } else if (optional) {
      fill(&fresh->field, optional->value);
      fresh->envs_done = SIZE_MAX;
    }
  }
}

//------------------------------------------ migration --------------------------------------------

// Accounts for the current env's elements of a field, and returns them, or else notes a mismatch.
static uint8_t* locate(upgrade* self, const field_table* table, shoal_values values) {
  table_entry* entry = find_entry(table, values.column, values.part);
  size_t bytes = values.count * shoal_dtype_size(values.dtype);
  if (entry && entry->field.type.dtype == values.dtype &&
      entry->field.rows.size == bytes * self->num_envs) {
    if (entry->envs_done == self->env) entry->envs_done++;
    return (uint8_t*)entry->field.rows.data + self->env * bytes;
  }
  note_mismatch(self, as_bytes(values.column), as_bytes(values.part ? values.part : ""));
  return NULL;
}

static void read_values(shoal_migration* migration, shoal_values values) {
  upgrade* self = (upgrade*)migration;
  const uint8_t* saved = locate(self, &self->old, values);
  size_t bytes = values.count * shoal_dtype_size(values.dtype);
  if (values.data && saved) memcpy(values.data, saved, bytes);
  if (values.data && !saved) memset(values.data, 0, bytes);
}

static uint8_t* edit_values(shoal_migration* migration, shoal_values values) {
  upgrade* self = (upgrade*)migration;
  return locate(self, &self->today, values);
}

static void write_values(shoal_migration* migration, shoal_values values) {
  uint8_t* place = edit_values(migration, values);
  if (place) memcpy(place, values.data, values.count * shoal_dtype_size(values.dtype));
}

static void migrate(upgrade* self) {
  if (self->migration.version == self->batch->descriptor.version) return;
  for (self->env = 0; self->env < self->num_envs && !*self->mismatch; self->env++) {
    self->batch->env->history_->migrate(&self->migration);
  }
}

//------------------------------------------ conversion -------------------------------------------

// Runs the env's `convert` on each env, and adds the options that it refuses to `changes`.
static shoal_status convert(upgrade* self, shoal_selection envs, option_changes* changes,
                            shoal_bytes phases, shoal_error* error) {
  const shoal_env* env = self->batch->env;
  if (!changes->changed || !env->history_ || !env->history_->convert) return SHOAL_OK;
  shoal_option saved[SHOAL_MAX_FIELDS];
  if (shoal_snapshot_resolve_options(self->batch, changes, saved, error)) return SHOAL_BAD_VALUE;
  shoal_conversion conversion = {&self->migration, saved, self->batch->options, changes->changed};
  shoal_data data = shoal_batch_data(self->batch);
  conversion.data = &data;
  conversion.scratch = env->open_scratch ? env->open_scratch(self->batch->model) : NULL;
  if (env->open_scratch && !conversion.scratch) return fail_no_memory(error);

  for (self->env = 0; self->env < phases.size && !*self->mismatch; self->env++) {
    conversion.row = envs.count ? shoal_selected(envs, self->env) : 0;
    conversion.has_started = phases.data[self->env] != SHOAL_UNSTARTED;
    uint32_t refused = env->history_->convert(&conversion);
    if (conversion.has_started) changes->refused |= refused & changes->changed;
  }
  if (conversion.scratch && env->close_scratch) env->close_scratch(conversion.scratch);
  return SHOAL_OK;
}

//-------------------------------------------- checks ---------------------------------------------

static const table_entry* find_unaccounted(const field_table* table, size_t num_envs) {
  for (size_t i = 0; i < table->count; i++) {
    size_t done = table->entries[i].envs_done;
    if (!done || done < num_envs) return &table->entries[i];
  }
  return NULL;
}

static bool is_a_wrappers(const shoal_batch* batch, shoal_bytes column) {
  const shoal_array_spec* own = batch->descriptor.columns + batch->descriptor.num_env_columns;
  for (size_t i = 0; i < SHOAL_OWN_COLUMNS; i++) {
    if (is_text(column, own[i].name)) return false;
  }
  return column.size && *column.data == '_';
}

static shoal_status check_complete(upgrade* self, const option_changes* changes,
                                   shoal_error* error) {
  // with no envs neither `migrate` nor `convert` has run, and there is no state to lose
  bool is_older = self->migration.version != self->batch->descriptor.version;
  if (!self->num_envs && (is_older || changes->changed)) return SHOAL_OK;

  const table_entry* unfilled = find_unaccounted(&self->today, self->num_envs);
  if (unfilled) note_mismatch(self, unfilled->field.column, unfilled->field.part);
  const table_entry* unread = find_unaccounted(&self->old, self->num_envs);
  const table_entry* first = unfilled ? unfilled : unread;
  if (first && is_a_wrappers(self->batch, first->field.column)) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the snapshot is of %s with other wrappers: they differ in the state '%.*s'",
                      self->batch->name, (int)first->field.column.size - 1,
                      first->field.column.data + 1);
  }
  if (*self->mismatch) {
    shoal_fail(error, SHOAL_BAD_VALUE,
               "the snapshot is of %s with other options: its '%s' is missing, or has another size",
               self->batch->name, self->mismatch);
  } else if (unread) {
    shoal_fail(error, SHOAL_BAD_VALUE,
               "the snapshot is of %s with other options: it has more state", self->batch->name);
  } else {
    return SHOAL_OK;
  }
  shoal_snapshot_name_options(self->batch, changes, error);
  return SHOAL_BAD_VALUE;
}

shoal_status shoal_snapshot_upgrade(const shoal_batch* batch, shoal_bytes snapshot,
                                    shoal_selection envs, option_changes* changes,
                                    shoal_bytes* upgraded, shoal_error* error) {
  shoal_snapshot_header header = shoal_snapshot_open(snapshot).header;
  upgrade self = {{header.version, batch->model, read_values, write_values, edit_values},
                  batch,
                  header.num_envs};
  size_t size = shoal_snapshot_size(batch, self.num_envs);
  uint8_t* bytes = calloc(1, size);
  if (bytes) shoal_snapshot_write(batch, NULL, (shoal_selection){NULL, self.num_envs}, bytes);

  shoal_status status = SHOAL_NO_MEMORY;
  if (bytes && read_table(snapshot, &self.old) &&
      read_table((shoal_bytes){bytes, size}, &self.today)) {
    copy_or_default(&self);
    migrate(&self);
    shoal_bytes phases = phases_of(&batch->descriptor, (shoal_bytes){bytes, size});
    status = convert(&self, envs, changes, phases, error);
    if (!status) status = check_complete(&self, changes, error);
  } else {
    fail_no_memory(error);
  }

  free(self.old.entries);
  free(self.today.entries);
  if (status) {
    free(bytes);
  } else {
    *upgraded = (shoal_bytes){bytes, size};
  }
  return status;
}
