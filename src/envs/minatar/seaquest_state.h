// Seaquest's state, and its form in snapshots and as named fields.

#ifndef SHOAL_ENVS_MINATAR_SEAQUEST_STATE_H_
#define SHOAL_ENVS_MINATAR_SEAQUEST_STATE_H_

#include "envs/minatar/game.h"
#include "envs/minatar/seaquest_lists.h"

enum { DEEPEST = 8, MOST_DIVERS = 6 };

// A "speed" is the number of steps from one event to the next.
typedef struct state {
  int32_t sub_x, sub_y, sub_or;  // the player, who faces right if sub_or is 1
  int32_t surface;               // the player ended the last step in the top row
  int32_t shot_timer;            // the steps until the player may fire
  int32_t diver_count;           // those aboard
  int32_t oxygen;
  int32_t full_oxygen;  // the latest max_oxygen, as an observation may depend on the state alone
  int32_t e_spawn_speed, e_spawn_timer, d_spawn_timer;  // for enemies, and for divers
  int32_t move_speed;                                   // of enemies
  int32_t ramp_index;                                   // how often the game has got harder
  lists objects;
} state;

#ifndef __CUDACC__
// clang-format off
#define SLOT_PART(name, dtype, member) \
  {name, dtype, offsetof(state, objects.slots[0].member), CAPACITY, sizeof(slot)}
#define LIST_PARTS(name, kind)                                              \
  {name "_count", SHOAL_UINT8, offsetof(state, objects.counts[kind]), 1},   \
  SLOT_PART(name "_cell", SHOAL_UINT8, cell[kind]),                         \
  SLOT_PART(name "_is_rightward", SHOAL_UINT8, is_rightward[kind])

static const shoal_part parts[] = {
    PART(sub_x), PART(sub_y), PART(sub_or), PART(surface), PART(shot_timer), PART(diver_count),
    PART(oxygen), PART(full_oxygen), PART(e_spawn_speed), PART(e_spawn_timer), PART(d_spawn_timer),
    PART(move_speed), PART(ramp_index),
    LIST_PARTS("fish", FISH), LIST_PARTS("subs", SUBS), LIST_PARTS("divers", DIVERS),
    LIST_PARTS("friendly_bullets", FRIENDLY_BULLETS), LIST_PARTS("enemy_bullets", ENEMY_BULLETS),
    SLOT_PART("fish_move_timer", SHOAL_INT32, move_timer[FISH]),
    SLOT_PART("subs_move_timer", SHOAL_INT32, move_timer[SUBS]),
    SLOT_PART("divers_move_timer", SHOAL_INT32, move_timer[DIVERS]),
    SLOT_PART("subs_shot_timer", SHOAL_INT32, shot_timer),
    {NULL}};

// Each list is two fields: a table with a row for each slot, and a count. A row has as many of
// these columns as its kind needs.
enum { X, Y, IS_RIGHTWARD, MOVE_TIMER, SHOT_TIMER, MAX_COLUMNS };
enum { TABLES = 0, COUNTS = KINDS, MEMBERS = 2 * KINDS };

#define TABLE_FIELD(name, columns) {name, SHOAL_INT32, {CAPACITY, columns}}
#define COUNT_FIELD(name) {name, SHOAL_INT32, .range = {0, CAPACITY}}

static const shoal_field fields[] = {
    TABLE_FIELD("e_fish", 4), TABLE_FIELD("e_subs", 5), TABLE_FIELD("divers", 4),
    TABLE_FIELD("f_bullets", 3), TABLE_FIELD("e_bullets", 3),
    COUNT_FIELD("e_fish_count"), COUNT_FIELD("e_subs_count"), COUNT_FIELD("divers_count"),
    COUNT_FIELD("f_bullet_count"), COUNT_FIELD("e_bullet_count"),
    FIELD(sub_x, 0, LAST), FIELD(sub_y, 0, DEEPEST), FIELD(sub_or, 0, 1), FIELD(surface, 0, 1),
    TIMER_FIELD(shot_timer), FIELD(diver_count, INT32_MIN, MOST_DIVERS), TIMER_FIELD(oxygen),
    TIMER_FIELD(e_spawn_speed), TIMER_FIELD(e_spawn_timer), TIMER_FIELD(d_spawn_timer),
    TIMER_FIELD(move_speed), TIMER_FIELD(ramp_index),
    {NULL}};
// clang-format on

static size_t columns_for(int kind) {
  return (size_t)fields[TABLES + kind].shape[1];
}

static void get_table(const lists* all, int kind, int32_t* table) {
  for (int i = 0; i < CAPACITY; i++, table += columns_for(kind)) {
    object each = load(all, kind, i);
    int32_t row[] = {x_of(each.cell), y_of(each.cell), each.is_rightward, each.move_timer,
                     each.shot_timer};
    memcpy(table, row, columns_for(kind) * sizeof *row);
  }
}

// Writes the rows of a table that are within its list's count.
static void set_table(lists* all, int kind, const int32_t* table) {
  for (int i = 0; i < count_of(all, kind); i++, table += columns_for(kind)) {
    int32_t row[MAX_COLUMNS] = {0};
    memcpy(row, table, columns_for(kind) * sizeof *row);
    object each = {cell_at(row[X], row[Y]), row[IS_RIGHTWARD], row[MOVE_TIMER], row[SHOT_TIMER]};
    store(all, kind, i, each);
  }
}

static void get(const shoal_data* data, size_t row, size_t field, void* value) {
  const state* self = (const state*)data->state[0] + row;
  if (field >= MEMBERS) {
    get_member(self, &fields[field], value);
  } else if (field >= COUNTS) {
    *(int32_t*)value = count_of(&self->objects, (int)field - COUNTS);
  } else {
    get_table(&self->objects, (int)field, value);
  }
}

static void set(const shoal_data* data, size_t row, const void* const* values) {
  state* self = (state*)data->state[0] + row;
  for (int kind = 0; kind < KINDS; kind++) {
    const int32_t* count = values[COUNTS + kind];
    if (count) shorten(&self->objects, kind, *count);
    if (values[TABLES + kind]) set_table(&self->objects, kind, values[TABLES + kind]);
  }
  for (size_t i = MEMBERS; fields[i].name; i++) {
    if (values[i]) set_member(self, &fields[i], values[i]);
  }
}

// Refuses a table that has an object off the board, or a direction other than 0 and 1.
static shoal_status check_set(const shoal_data* data, size_t row, const void* const* values,
                              shoal_error* error) {
  (void)data, (void)row;
  for (int kind = 0; kind < KINDS; kind++) {
    const int32_t* each = values[TABLES + kind];
    for (int i = 0; each && i < CAPACITY; i++, each += columns_for(kind)) {
      if (is_on_board(each[X]) && is_on_board(each[Y]) && !(each[IS_RIGHTWARD] & ~1)) continue;
      return shoal_fail(error, SHOAL_BAD_VALUE,
                        "%s[%d] must start with an x and a y from 0 to 9 and a direction of 0 or "
                        "1, not with %d, %d and %d",
                        fields[TABLES + kind].name, i, each[X], each[Y], each[IS_RIGHTWARD]);
    }
  }
  return SHOAL_OK;
}
#endif

#endif  // SHOAL_ENVS_MINATAR_SEAQUEST_STATE_H_
