// A BabyAI level: one of the reference's classes, such as GoToLocal, as a layout of grid/core.h.
//
// A level is a baby_level, with a function that furnishes the rooms and gives the instruction
// (builder.h), and BABY_ENV with the options that the class takes. Levels are made by rejection: a
// reset starts over until an attempt is not rejected, and the failed attempts' draws count.

#ifndef SHOAL_ENVS_BABYAI_LEVEL_H_
#define SHOAL_ENVS_BABYAI_LEVEL_H_

#include "envs/babyai/instruction.h"
#include "grid/rooms.h"

enum { BABY_MAX_OBJECTS = 256 };  // the most that an option may ask for
enum { BABY_MAX_CHOICES = 32 };
enum { BABY_NONE = -1 };  // the value of an option that is None

// The forms of an instruction: one clause, two with "and", or two parts.
enum { FORM_CLAUSE, FORM_AND, FORM_SEQUENCE };

// A list of verbs or forms to draw from. An item may be repeated, to be drawn more often.
typedef struct baby_choices {
  int count;
  uint8_t items[BABY_MAX_CHOICES];
} baby_choices;

struct baby_builder;

// The constants of one level. An option replaces the member of its name.
typedef struct baby_level {
  void (*generate)(struct baby_builder* builder);
  int room_size, num_rows, num_cols;

  // The default max_steps is the cells of one room times `time_in_rooms`. If that is 0, it is the
  // cells of all rooms times the walks that the instruction needs: one for each clause, and two for
  // "put next". `num_walks` is then the most of those, or 0 for one.
  int time_in_rooms, num_walks;

  int num_dists, num_objs, objs_per_room, num_doors;
  int debug, strict, distractors, doors_open, start_carrying;
  int select_by, first_color, second_color, obj_type;

  // Only for the levels that draw their instruction from the whole grammar, in levels/synth.c.
  double locked_room_prob;
  int locations, unblocking, implicit_unlock;
  baby_choices action_kinds, instr_kinds;
} baby_level;

// The body of a level's `open`.
shoal_status shoal_baby_open(baby_level level, const shoal_env* env, const shoal_option* options,
                             shoal_layout* layout, void** model, shoal_error* error);

// Option specs. The rooms' options are those of the reference's RoomGrid, whose `least` count is
// the one that has every room that the level names.
// clang-format off
#define BABY_ROOM_SIZE(preset) GRID_SIDE("room_size", preset, 3)
#define BABY_ROWS(least) GRID_EXTENT("num_rows", 3, least, GRID_MAX_ROOMS_IN_LINE)
#define BABY_COLS(least) GRID_EXTENT("num_cols", 3, least, GRID_MAX_ROOMS_IN_LINE)
#define BABY_ROOMS(least) BABY_ROOM_SIZE(8), BABY_ROWS(least), BABY_COLS(least)
#define BABY_NUM_DISTS(preset, least) GRID_NUMBER("num_dists", preset, least, BABY_MAX_OBJECTS)
#define BABY_WORD_OR_NONE(name, preset, list) {name, preset, .words = (list), .takes_none = true}
#define BABY_NO_OPTIONS {NULL}
// clang-format on

// Defines the shoal_env shoal_baby_NAME. `level` is a baby_level, and the rest are option specs.
#define BABY_ENV(name, level, ...)                                                                 \
  static shoal_status open_##name(const shoal_option* options, shoal_layout* layout, void** model, \
                                  shoal_error* error) {                                            \
    return shoal_baby_open(level, &shoal_baby_##name, options, layout, model, error);              \
  }                                                                                                \
  const shoal_env shoal_baby_##name = {GRID_ENV_WITH_MISSION(                                      \
      BABY_MISSION_BYTES, open_##name, WALLS_OPAQUE, GRID_FLAG("done_actions", 0), __VA_ARGS__)}

// A baby_level, from its `generate` and its other members.
#define BABY_LEVEL(...) ((baby_level){__VA_ARGS__})
#define BABY_ONE_ROOM .num_rows = 1, .num_cols = 1
#define BABY_TWO_ROOMS .num_rows = 1, .num_cols = 2

#endif  // SHOAL_ENVS_BABYAI_LEVEL_H_
