// Lists the members of a game's `state`: as parts, for snapshots, and as fields, for users. Both
// take the member's own name, which is the one that it has in gymnax's EnvState.

#ifndef SHOAL_ENVS_MINATAR_MEMBERS_H_
#define SHOAL_ENVS_MINATAR_MEMBERS_H_

#include <string.h>

#include "envs/members.h"
#include "envs/minatar/board.h"
#include "shoal/plain.h"

// clang-format off
#define PART(member) \
  {#member, SHOAL_INT32, offsetof(state, member), sizeof((state*)0)->member / 4}
#define BITMAP_PART(member) {#member, SHOAL_UINT16, offsetof(state, member), SIDE}

#define FIELD(member, low, high) \
  {#member, SHOAL_INT32, .range = {low, high}, SHOAL_MEMBER(state, member)}
#define TIMER_FIELD(member) {#member, SHOAL_INT32, SHOAL_MEMBER(state, member)}
#define BITMAP_FIELD(member) \
  {#member, SHOAL_INT32, {SIDE, SIDE}, .range = {0, 1}, SHOAL_MEMBER(state, member)}

// The bounds of a table with a row for each of the eight lanes, from those of one row.
#define EACH_LANE(...) (const double[]){__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
                                        __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__}
// clang-format on

static inline bool is_bitmap(const shoal_field* field) {
  return field->shape[0] == SIDE;
}

// Reads a field that is a member. A bitmap becomes an array with an element for each cell.
static inline void get_member(const void* self, const shoal_field* field, void* value) {
  if (!is_bitmap(field)) {
    shoal_get_member(self, field, value);
    return;
  }
  const bitmap* map = (const bitmap*)((const char*)self + field->member_offset_);
  for (int i = 0; i < CELLS; i++) ((int32_t*)value)[i] = map->rows[i / SIDE] >> i % SIDE & 1;
}

// The inverse of get_member.
static inline void set_member(void* self, const shoal_field* field, const void* value) {
  if (!is_bitmap(field)) {
    shoal_set_member(self, field, value);
    return;
  }
  bitmap* map = memset((char*)self + field->member_offset_, 0, sizeof *map);
  for (int i = 0; i < CELLS; i++) {
    if (((const int32_t*)value)[i]) map->rows[i / SIDE] |= bit_of(i % SIDE);
  }
}

// Defines `get` and `set`, for a game that has bitmaps among its `fields`.
#define DEFINE_GET_AND_SET()                                                          \
  static void get(const shoal_data* data, size_t row, size_t field, void* value) {    \
    get_member((const state*)data->state[0] + row, &fields[field], value);            \
  }                                                                                   \
  static void set(const shoal_data* data, size_t row, const void* const* values) {    \
    for (size_t i = 0; fields[i].name; i++) {                                         \
      if (values[i]) set_member((state*)data->state[0] + row, &fields[i], values[i]); \
    }                                                                                 \
  }

#endif  // SHOAL_ENVS_MINATAR_MEMBERS_H_
