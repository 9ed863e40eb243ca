// Parses the bytes of a snapshot, which may be anything.

#include "engine/step/snapshot_fields.h"

static shoal_bytes take(field_reader* self, uint64_t size) {
  self->has_failed |= size > self->rest.size;
  shoal_bytes taken = {self->rest.data, self->has_failed ? 0 : size};
  self->rest = (shoal_bytes){taken.data + taken.size, self->rest.size - taken.size};
  return taken;
}

static uint64_t take_number(field_reader* self, size_t size) {
  uint64_t number = 0;
  shoal_bytes bytes = take(self, size);
  memcpy(&number, bytes.data, bytes.size);
  return number;
}

static shoal_bytes take_text(field_reader* self) {
  return take(self, take_number(self, sizeof(uint16_t)));
}

field_reader shoal_snapshot_open(shoal_bytes snapshot) {
  field_reader self = {.rest = snapshot};
  self.header.name = take_text(&self);
  self.header.version = (uint32_t)take_number(&self, sizeof(uint32_t));
  self.header.model_hash = take_number(&self, sizeof(uint64_t));
  self.header.num_envs = take_number(&self, sizeof(uint64_t));
  self.header.num_fields = (uint32_t)take_number(&self, sizeof(uint32_t));
  return self;
}

saved_field shoal_snapshot_next(field_reader* reader) {
  saved_field field = {take_text(reader)};
  field.part = take_text(reader);
  field.type.dtype = (shoal_dtype)take_number(reader, sizeof(uint8_t));
  uint64_t rank = take_number(reader, sizeof(uint8_t));
  uint64_t size = shoal_dtype_size(field.type.dtype);
  reader->has_failed |= !size || rank > SHOAL_MAX_ARRAY_RANK;
  while (!reader->has_failed && (uint64_t)field.type.rank < rank) {
    uint64_t length = take_number(reader, sizeof(int32_t));
    field.type.shape[field.type.rank++] = (int32_t)length;
    reader->has_failed |=
        !length || length > INT32_MAX || __builtin_mul_overflow(size, length, &size);
  }
  reader->has_failed |= __builtin_mul_overflow(size, reader->header.num_envs, &size);
  field.rows = take(reader, size);
  return field;
}

static double take_double(field_reader* self) {
  uint64_t bits = take_number(self, sizeof bits);
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  return number;
}

size_t shoal_snapshot_count_options(field_reader* reader) {
  if (!reader->rest.size) return 0;
  size_t count = take_number(reader, sizeof(uint16_t));
  reader->has_failed |= !count;
  return count;
}

saved_option shoal_snapshot_next_option(field_reader* reader) {
  saved_option option = {take_text(reader)};
  option.word = take_text(reader);
  option.number = take_double(reader);
  option.second = take_double(reader);
  return option;
}

shoal_status shoal_snapshot_inspect(shoal_bytes snapshot, shoal_snapshot_header* header,
                                    shoal_error* error) {
  field_reader reader = shoal_snapshot_open(snapshot);
  *header = reader.header;
  for (size_t i = 0; !reader.has_failed && i < header->num_fields; i++) {
    shoal_snapshot_next(&reader);
  }
  size_t num_options = shoal_snapshot_count_options(&reader);
  for (size_t i = 0; !reader.has_failed && i < num_options; i++) {
    shoal_snapshot_next_option(&reader);
  }
  header->format = num_options ? 2 : 1;
  if (!reader.has_failed && !reader.rest.size && header->num_envs <= snapshot.size) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "the snapshot is corrupt: its fields do not add up");
}
