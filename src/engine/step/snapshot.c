#include "engine/step/snapshot.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

//-------------------------------------------- pieces ---------------------------------------------

// What one field of a snapshot holds: a whole column, or one part of it.
typedef struct piece {
  size_t column;
  const shoal_part* part;  // NULL for the whole column
} piece;

static piece first_piece_of(const shoal_batch* batch, size_t column) {
  return (piece){column, column < batch->num_columns ? batch->columns[column].parts : NULL};
}

static piece next_piece(const shoal_batch* batch, piece at) {
  if (at.part && at.part[1].name) return (piece){at.column, at.part + 1};
  return first_piece_of(batch, at.column + 1);
}

#define FOR_EACH_PIECE(batch, at)                                               \
  for (piece at = first_piece_of(batch, 0); (at).column < (batch)->num_columns; \
       (at) = next_piece(batch, at))

// Returns where a piece lies in a row of its column.
static shoal_part extent_of(const shoal_batch* batch, piece at) {
  const shoal_field* column = &batch->columns[at.column];
  return at.part ? *at.part : (shoal_part){"", column->dtype, 0, shoal_field_elements(column)};
}

// Returns the field's name and type, as a snapshot has them.
static shoal_field field_of(const shoal_batch* batch, piece at) {
  shoal_field field = batch->columns[at.column];
  if (!at.part) return field;
  int32_t count = (int32_t)at.part->count;
  return (shoal_field){field.name, at.part->dtype, {count > 1 ? count : 0}};
}

// Copies one env's piece between two places, in either of which its elements may be spaced out.
static void copy_piece(shoal_part extent, uint8_t* to, size_t to_stride, const uint8_t* from,
                       size_t from_stride) {
  size_t size = shoal_dtype_size(extent.dtype);
  if (!extent.stride) memcpy(to, from, extent.count * size);
  for (size_t i = 0; extent.stride && i < extent.count; i++) {
    memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

//------------------------------------------- writing ---------------------------------------------

// With no `out`, it only measures.
typedef struct writer {
  uint8_t* out;
  size_t size;
} writer;

static void put(writer* self, const void* bytes, size_t size) {
  if (self->out) memcpy(self->out + self->size, bytes, size);
  self->size += size;
}

static void put_number(writer* self, uint64_t number, size_t size) {
  put(self, &number, size);
}

static void put_text(writer* self, const char* text) {
  put_number(self, strlen(text), sizeof(uint16_t));
  put(self, text, strlen(text));
}

static void put_field(writer* self, const shoal_batch* batch, piece at) {
  shoal_field field = field_of(batch, at);
  put_text(self, field.name);
  put_text(self, extent_of(batch, at).name);
  put_number(self, field.dtype, sizeof(uint8_t));
  put_number(self, (uint64_t)shoal_field_rank(&field), sizeof(uint8_t));
  put(self, field.shape, (size_t)shoal_field_rank(&field) * sizeof(int32_t));
}

static size_t put_snapshot(const shoal_batch* batch, void* const* state, shoal_selection envs,
                           writer self) {
  size_t num_fields = 0;
  FOR_EACH_PIECE(batch, at) num_fields++;
  put_text(&self, batch->name);
  put_number(&self, batch->spec.layout.version, sizeof(uint32_t));
  put_number(&self, batch->spec.layout.model_hash, sizeof(uint64_t));
  put_number(&self, envs.count, sizeof(uint64_t));
  put_number(&self, num_fields, sizeof(uint32_t));

  FOR_EACH_PIECE(batch, at) {
    put_field(&self, batch, at);
    shoal_part extent = extent_of(batch, at);
    size_t size = shoal_dtype_size(extent.dtype);
    for (size_t row = 0; state && row < envs.count; row++) {
      const uint8_t* from = (const uint8_t*)state[at.column] + extent.offset +
                            shoal_selected(envs, row) * batch->column_bytes[at.column];
      copy_piece(extent, self.out + self.size + row * extent.count * size, size, from,
                 extent.stride);
    }
    self.size += envs.count * extent.count * size;
  }
  return self.size;
}

size_t shoal_snapshot_size(const shoal_batch* batch, size_t count) {
  return put_snapshot(batch, NULL, (shoal_selection){NULL, count}, (writer){0});
}

void shoal_snapshot_write(const shoal_batch* batch, void* const* state, shoal_selection envs,
                          uint8_t* out) {
  put_snapshot(batch, state, envs, (writer){out});
}

//------------------------------------------- parsing ---------------------------------------------

// Once it has failed, it gives zeros and empty runs.
typedef struct reader {
  shoal_bytes rest;
  bool has_failed;
} reader;

typedef struct saved_field {
  shoal_bytes column;
  shoal_bytes part;
  shoal_field type;
  shoal_bytes rows;
} saved_field;

static shoal_bytes take(reader* self, uint64_t size) {
  self->has_failed |= size > self->rest.size;
  shoal_bytes taken = {self->rest.data, self->has_failed ? 0 : size};
  self->rest = (shoal_bytes){taken.data + taken.size, self->rest.size - taken.size};
  return taken;
}

static uint64_t take_number(reader* self, size_t size) {
  uint64_t number = 0;
  shoal_bytes bytes = take(self, size);
  memcpy(&number, bytes.data, bytes.size);
  return number;
}

static shoal_bytes take_text(reader* self) {
  return take(self, take_number(self, sizeof(uint16_t)));
}

static shoal_snapshot_header take_header(reader* self) {
  shoal_snapshot_header header = {take_text(self)};
  header.version = (uint32_t)take_number(self, sizeof(uint32_t));
  header.model_hash = take_number(self, sizeof(uint64_t));
  header.num_envs = take_number(self, sizeof(uint64_t));
  header.num_fields = (uint32_t)take_number(self, sizeof(uint32_t));
  return header;
}

static saved_field take_field(reader* self, uint64_t num_envs) {
  saved_field field = {take_text(self)};
  field.part = take_text(self);
  field.type.dtype = (shoal_dtype)take_number(self, sizeof(uint8_t));
  uint64_t rank = take_number(self, sizeof(uint8_t));
  uint64_t size = shoal_dtype_size(field.type.dtype);
  self->has_failed |= !size || rank > SHOAL_MAX_RANK;
  for (size_t axis = 0; !self->has_failed && axis < rank; axis++) {
    uint64_t length = take_number(self, sizeof(int32_t));
    field.type.shape[axis] = (int32_t)length;
    self->has_failed |=
        !length || length > INT32_MAX || __builtin_mul_overflow(size, length, &size);
  }
  self->has_failed |= __builtin_mul_overflow(size, num_envs, &size);
  field.rows = take(self, size);
  return field;
}

shoal_status shoal_snapshot_inspect(shoal_bytes snapshot, shoal_snapshot_header* header,
                                    shoal_error* error) {
  reader self = {snapshot};
  *header = take_header(&self);
  for (size_t i = 0; !self.has_failed && i < header->num_fields; i++) {
    take_field(&self, header->num_envs);
  }
  if (!self.has_failed && !self.rest.size && header->num_envs <= snapshot.size) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is corrupt: its fields do not add up");
}

//------------------------------------------- reading ---------------------------------------------

static bool says(shoal_bytes text, const char* expected) {
  return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

static shoal_status check_header(const shoal_batch* batch, shoal_snapshot_header header,
                                 size_t count, shoal_error* error) {
  const shoal_layout* layout = &batch->spec.layout;
  if (!says(header.name, batch->name)) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is of another env: %.*s, not %s",
                      (int)header.name.size, header.name.data, batch->name);
  }
  if (header.version != layout->version) {
    return shoal_fail(error, SHOAL_BAD_VALUE,
                      "the snapshot is from %s version of %s: its state has layout %u, not %u",
                      header.version > layout->version ? "a newer" : "an older", batch->name,
                      header.version, layout->version);
  }
  if (header.model_hash != layout->model_hash) {
    return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is of %s with another ROM or model",
                      batch->name);
  }
  if (header.num_envs == count || header.num_envs == 1) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "the snapshot holds %" PRIu64
                    " envs, but %zu are to be restored; it must hold "
                    "as many, or one",
                    header.num_envs, count);
}

// Finds a piece's field. It looks first at the next one, which is where we would have written it.
static saved_field find_field(const shoal_batch* batch, piece at, reader fields, reader* next,
                              uint64_t num_envs) {
  for (int round = 0; round < 2; round++, *next = fields) {
    while (next->rest.size) {
      saved_field field = take_field(next, num_envs);
      if (says(field.column, batch->columns[at.column].name) &&
          says(field.part, at.part ? at.part->name : "")) {
        return field;
      }
    }
  }
  return (saved_field){0};
}

static shoal_status check_fields(const shoal_batch* batch, shoal_snapshot_header header,
                                 reader fields, shoal_error* error) {
  size_t num_fields = 0;
  reader next = fields;
  FOR_EACH_PIECE(batch, at) {
    saved_field saved = find_field(batch, at, fields, &next, header.num_envs);
    shoal_field own = field_of(batch, at);
    if (saved.type.dtype != own.dtype ||
        memcmp(saved.type.shape, own.shape, sizeof own.shape) != 0) {
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "the snapshot is of %s with other options: its '%s' is missing, or has "
                        "another size",
                        batch->name, own.name);
    }
    bool is_phase = at.column == batch->spec.num_columns + SHOAL_PHASE;
    for (size_t row = 0; is_phase && row < saved.rows.size; row++) {
      if (saved.rows.data[row] <= SHOAL_UNSTARTED) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is corrupt: env %zu has no phase",
                        row);
    }
    num_fields++;
  }
  if (num_fields == header.num_fields) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE,
                    "the snapshot is of %s with other options: it has more state", batch->name);
}

shoal_status shoal_snapshot_read(const shoal_batch* batch, shoal_bytes snapshot, void* const* state,
                                 shoal_selection envs, shoal_error* error) {
  shoal_snapshot_header header;
  reader fields = {snapshot};
  take_header(&fields);
  shoal_status status = shoal_snapshot_inspect(snapshot, &header, error);
  if (!status) status = check_header(batch, header, envs.count, error);
  if (!status) status = check_fields(batch, header, fields, error);
  if (status) return status;

  reader next = fields;
  FOR_EACH_PIECE(batch, at) {
    const uint8_t* from = find_field(batch, at, fields, &next, header.num_envs).rows.data;
    shoal_part extent = extent_of(batch, at);
    size_t size = shoal_dtype_size(extent.dtype);
    size_t row_bytes = batch->column_bytes[at.column];
    for (size_t row = 0; from && row < envs.count; row++) {
      uint8_t* to = (uint8_t*)state[at.column] + shoal_selected(envs, row) * row_bytes;
      if (at.part && at.part == batch->columns[at.column].parts) memset(to, 0, row_bytes);
      copy_piece(extent, to + extent.offset, extent.stride, from, size);
      if (header.num_envs > 1) from += extent.count * size;
    }
  }
  return SHOAL_OK;
}
