// Copying the fields that are a SHOAL_MEMBER of a row's struct.
//
// The engine does this for an env without `get` and `set`. An env that has them, for its other
// fields, calls these for its members. A field that is no member is left alone.

#ifndef SHOAL_ENVS_MEMBERS_H_
#define SHOAL_ENVS_MEMBERS_H_

#include <string.h>

#include "shoal/types.h"

// Reads one field. A bool becomes 0 or 1, as the state may be arbitrary bytes.
static inline void shoal_get_member(const void* self, const shoal_field* field, void* value) {
  uint8_t* bytes = memcpy(value, (const char*)self + field->member_offset_, field->member_bytes_);
  for (size_t i = 0; field->dtype == SHOAL_BOOL && i < field->member_bytes_; i++) {
    bytes[i] = bytes[i] != 0;
  }
}

// Writes one field.
static inline void shoal_set_member(void* self, const shoal_field* field, const void* value) {
  memcpy((char*)self + field->member_offset_, value, field->member_bytes_);
}

// Writes each field that has a value among those that an env's `set` gets.
static inline void shoal_set_members(void* self, const shoal_field* fields,
                                     const void* const* values) {
  for (size_t i = 0; fields[i].name; i++) {
    if (values[i]) shoal_set_member(self, &fields[i], values[i]);
  }
}

#endif  // SHOAL_ENVS_MEMBERS_H_
