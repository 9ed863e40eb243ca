// Restores a batch's state from a snapshot. Every check comes before the first byte is written.

#include <inttypes.h>
#include <stdlib.h>

#include "engine/step/snapshot_fields.h"
#include "envs/migration.h"

// Returns the length of the id in an env's name, which any preset follows in brackets.
static size_t id_length(shoal_bytes name) {
  const uint8_t* bracket = memchr(name.data, '(', name.size);
  return bracket && bracket > name.data ? (size_t)(bracket - name.data) - 1 : name.size;
}

static shoal_status fail_other_env(const shoal_batch* batch, shoal_bytes name, shoal_error* error) {
  size_t length = id_length(name);
  bool has_same_id =
      length == id_length(as_bytes(batch->name)) && memcmp(name.data, batch->name, length) == 0;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is of another env: %.*s, not %s%s",
                    (int)name.size, name.data, batch->name,
                    has_same_id ? "; it has another preset" : "");
}

static shoal_status check_header(const shoal_batch* batch, shoal_snapshot_header header,
                                 const option_changes* changes, size_t count, shoal_error* error) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  if (!is_text(header.name, batch->name)) return fail_other_env(batch, header.name, error);
  bool is_newer = header.version > descriptor->version;
  bool can_migrate = batch->env->history_ && batch->env->history_->migrate;
  if (is_newer || (header.version < descriptor->version && !can_migrate)) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the snapshot is from %s version of %s: its state has layout %u, not %u",
                      is_newer ? "a newer" : "an older", batch->name, header.version,
                      descriptor->version);
  }
  if (header.model_hash != descriptor->model_hash) {
    shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is of %s with another ROM or model",
               batch->name);
    shoal_snapshot_name_model_options(batch, changes, error);
    return SHOAL_BAD_VALUE;
  }
  if (header.num_envs == count || header.num_envs == 1) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "the snapshot holds %" PRIu64
                    " envs, but %zu are to be restored; it must hold as many, or one",
                    header.num_envs, count);
}

// Returns whether a snapshot has the version and the fields, in order, that would be written today.
static bool is_current(const shoal_descriptor* descriptor, shoal_bytes snapshot) {
  field_reader reader = shoal_snapshot_open(snapshot);
  size_t num_fields = 0;
  FOR_EACH_FIELD(descriptor, field) {
    if (num_fields++ == reader.header.num_fields) return false;
    saved_field saved = shoal_snapshot_next(&reader);
    const char* column = descriptor->columns[field.column].name;
    if (!is_named(&saved, column, field.part ? field.part->name : NULL) ||
        !are_same_type(saved.type, type_of(descriptor, field))) {
      return false;
    }
  }
  return reader.header.version == descriptor->version && num_fields == reader.header.num_fields;
}

// The engine relies on each phase being one of the three. An env must take any bytes as its state.
static shoal_status check_phases(shoal_bytes phases, shoal_error* error) {
  for (size_t row = 0; row < phases.size; row++) {
    if (phases.data[row] <= SHOAL_UNSTARTED) continue;
    return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is corrupt: env %zu has no phase", row);
  }
  return SHOAL_OK;
}

// An env that was never reset has no episode for an option to bear on.
static shoal_status check_options(const shoal_batch* batch, const option_changes* changes,
                                  shoal_bytes phases, shoal_error* error) {
  for (size_t row = 0; changes->refused && row < phases.size; row++) {
    if (phases.data[row] == SHOAL_UNSTARTED) continue;
    shoal_fail(error, SHOAL_BAD_VALUE,
               "the snapshot is of %s with other options, and its state does not carry over",
               batch->name);
    shoal_snapshot_name_options(batch, changes, error);
    return SHOAL_BAD_VALUE;
  }
  return SHOAL_OK;
}

static void copy_fields(const shoal_batch* batch, shoal_bytes snapshot, void* const* state,
                        shoal_selection envs) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  field_reader reader = shoal_snapshot_open(snapshot);
  FOR_EACH_FIELD(descriptor, field) {
    const uint8_t* from = shoal_snapshot_next(&reader).rows.data;
    shoal_part extent = extent_of(descriptor, field);
    size_t size = shoal_dtype_size(extent.dtype);
    size_t row_bytes = batch->column_bytes[field.column];
    bool is_first_part = field.part && field.part == descriptor->columns[field.column].parts;

    // what a pool's envs share is restored only with all of them, from the snapshot's first
    size_t stride = batch->column_strides[field.column];
    size_t count = stride ? envs.count : envs.count == batch->spec.num_envs;
    for (size_t row = 0; row < count; row++) {
      uint8_t* to = (uint8_t*)state[field.column] + shoal_selected(envs, row) * stride;
      if (is_first_part) memset(to, 0, row_bytes);  // the bytes between parts are always zero
      copy_elements(extent, to + extent.offset, extent.stride, from, size);
      if (reader.header.num_envs > 1) from += extent.count * size;
    }
  }
}

shoal_status shoal_snapshot_read(const shoal_batch* batch, shoal_bytes snapshot, void* const* state,
                                 shoal_selection envs, shoal_error* error) {
  shoal_snapshot_header header;
  shoal_status status = shoal_snapshot_inspect(snapshot, &header, error);
  if (status) return status;
  option_changes changes;
  shoal_snapshot_compare_options(batch, snapshot, &changes);
  status = check_header(batch, header, &changes, envs.count, error);
  if (status) return status;

  shoal_bytes upgraded = {0};
  if (changes.changed || !is_current(&batch->descriptor, snapshot)) {
    status = shoal_snapshot_upgrade(batch, snapshot, envs, &changes, &upgraded, error);
    if (status) return status;
    snapshot = upgraded;
  }
  shoal_bytes phases = phases_of(&batch->descriptor, snapshot);
  status = check_phases(phases, error);
  if (!status) status = check_options(batch, &changes, phases, error);
  if (!status) copy_fields(batch, snapshot, state, envs);
  free((void*)upgraded.data);
  return status;
}
