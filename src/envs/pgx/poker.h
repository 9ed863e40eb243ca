// The mask and the named state of Kuhn poker and Leduc hold'em.
//
// The including file's state has an int32_t member for each of its own fields, and lists `parts`
// and `fields` in the same order. Besides `is_legal`, it gives `find_fault`, which says why a hand
// in play is impossible, or returns NULL.

#ifndef SHOAL_ENVS_PGX_POKER_H_
#define SHOAL_ENVS_PGX_POKER_H_

#include <string.h>

#include "envs/pgx/turn.h"

enum { FIELDS = sizeof fields / sizeof *fields - 1 };
_Static_assert(sizeof parts / sizeof *parts - 1 == FIELDS, "each field is a part");

static void write_mask(const state* self, bool* mask) {
  for (int32_t action = 0; action < ACTIONS; action++) mask[action] = is_legal(self, action);
}

static void get_field(const state* self, size_t field, void* value) {
  memcpy(value, (const char*)self + parts[field].offset, parts[field].count * sizeof(int32_t));
}

static void set_fields(state* self, const void* const* values) {
  for (size_t field = PGX_FIRST_FIELD; field < FIELDS; field++) {
    if (!values[field]) continue;
    memcpy((char*)self + parts[field].offset, values[field], parts[field].count * sizeof(int32_t));
  }
}

// The fields depend on each other, so this checks the whole hand as it would be. One that is over
// is never played on, and may be anything.
static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  state edited = ((const state*)data->state[0])[row];
  const int32_t* player = values[PGX_CURRENT_PLAYER];
  if (player) edited.turn.player = (uint8_t)*player;
  set_fields(&edited, values);
  const char* fault = edited.turn.is_over ? NULL : find_fault(&edited);
  return fault ? shoal_fail(error, SHOAL_BAD_VALUE, "%s", fault) : SHOAL_OK;
}

#endif  // SHOAL_ENVS_PGX_POKER_H_
