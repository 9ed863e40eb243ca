// Writes a snapshot from a batch's state.

#include "engine/step/snapshot_fields.h"

// Appends bytes to `out` or, if that is NULL, only counts them.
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

static void put_header(writer* self, const shoal_batch* batch, size_t num_envs) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  size_t num_fields = 0;
  FOR_EACH_FIELD(descriptor, field) num_fields++;
  put_text(self, batch->name);
  put_number(self, descriptor->version, sizeof(uint32_t));
  put_number(self, descriptor->model_hash, sizeof(uint64_t));
  put_number(self, num_envs, sizeof(uint64_t));
  put_number(self, num_fields, sizeof(uint32_t));
}

static void put_names_and_type(writer* self, const shoal_descriptor* descriptor,
                               state_field field) {
  field_type type = type_of(descriptor, field);
  put_text(self, descriptor->columns[field.column].name);
  put_text(self, extent_of(descriptor, field).name);
  put_number(self, type.dtype, sizeof(uint8_t));
  put_number(self, (uint64_t)type.rank, sizeof(uint8_t));
  put(self, type.shape, (size_t)type.rank * sizeof *type.shape);
}

// Writes nothing if there are no options to save, so that the snapshot has format 1.
static void put_options(writer* self, const shoal_descriptor* descriptor) {
  size_t count = 0;
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) count += descriptor->saved_options[i].name != NULL;
  if (count) put_number(self, count, sizeof(uint16_t));
  for (size_t i = 0; i < SHOAL_MAX_FIELDS; i++) {
    const shoal_saved_option* option = &descriptor->saved_options[i];
    if (!option->name) continue;
    put_text(self, option->name);
    put_text(self, option->word);
    put(self, &option->number, sizeof option->number);
    put(self, &option->second, sizeof option->second);
  }
}

static size_t put_snapshot(const shoal_batch* batch, void* const* state, shoal_selection envs,
                           writer self) {
  const shoal_descriptor* descriptor = &batch->descriptor;
  put_header(&self, batch, envs.count);
  FOR_EACH_FIELD(descriptor, field) {
    put_names_and_type(&self, descriptor, field);
    shoal_part extent = extent_of(descriptor, field);
    size_t size = shoal_dtype_size(extent.dtype);
    for (size_t row = 0; state && row < envs.count; row++) {
      const uint8_t* from = (const uint8_t*)state[field.column] + extent.offset +
                            shoal_selected(envs, row) * batch->column_strides[field.column];
      copy_elements(extent, self.out + self.size + row * extent.count * size, size, from,
                    extent.stride);
    }
    self.size += envs.count * extent.count * size;
  }
  put_options(&self, descriptor);
  return self.size;
}

size_t shoal_snapshot_size(const shoal_batch* batch, size_t count) {
  return put_snapshot(batch, NULL, (shoal_selection){NULL, count}, (writer){0});
}

void shoal_snapshot_write(const shoal_batch* batch, void* const* state, shoal_selection envs,
                          uint8_t* out) {
  put_snapshot(batch, state, envs, (writer){out});
}
