// What every other header shares: errors, element types, array descriptions, options and seeds.

#ifndef SHOAL_TYPES_H_
#define SHOAL_TYPES_H_

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
  SHOAL_MAX_FIELDS = 32,  // state columns, outputs or options of one env
  SHOAL_MAX_RANK = 4,     // axes of one env's part of an array
  SHOAL_MAX_PLAYERS = 1024,

  // An axis of length 0 in a built-in env's info or array param, as 0 ends a shape.
  SHOAL_EMPTY_AXIS_ = -INT32_MAX,
};

typedef enum shoal_status {
  SHOAL_OK,
  SHOAL_BAD_VALUE,  // an argument is wrong
  SHOAL_BAD_STATE,  // the arguments are right, but not now
  SHOAL_NO_MEMORY,
  SHOAL_TIMEOUT,   // the call gave up waiting, and can be repeated
  SHOAL_BAD_TYPE,  // an option is a number where it should be text, or the like
} shoal_status;

// Receives the cause when a call fails. Every function accepts NULL in its place.
typedef struct shoal_error {
  char message[512];
} shoal_error;

#ifndef __CUDACC_RTC__
// Writes a printf-style message into `error` and returns `status`.
__attribute__((format(printf, 3, 4))) static inline shoal_status shoal_fail(shoal_error* error,
                                                                            shoal_status status,
                                                                            const char* format,
                                                                            ...) {
  if (error) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
  }
  return status;
}
#endif

typedef enum shoal_dtype {
  SHOAL_NO_DTYPE,
  SHOAL_BOOL,  // one byte
  SHOAL_INT8,
  SHOAL_UINT8,
  SHOAL_INT16,
  SHOAL_UINT16,
  SHOAL_INT32,
  SHOAL_UINT32,
  SHOAL_INT64,
  SHOAL_UINT64,
  SHOAL_FLOAT32,
  SHOAL_FLOAT64,
  SHOAL_FLOAT16,  // these two are for ops alone
  SHOAL_BFLOAT16,
} shoal_dtype;

// One member of a struct that is kept in a state column of bytes.
typedef struct shoal_part {
  const char* name;
  shoal_dtype dtype;
  size_t offset;
  size_t count;   // of elements
  size_t stride;  // from one to the next; 0 if they lie together
} shoal_part;

// Describes one env's part of an array whose first axis runs over envs. Its space is a Box, unless
// it has choices or is binary or text.
typedef struct shoal_field {
  const char* name;
  shoal_dtype dtype;
  int32_t shape[SHOAL_MAX_RANK];  // ends at the first zero; all zeros is a scalar

  // Discrete, or with a shape MultiDiscrete: the values are 0 to choices - 1.
  int32_t choices;
  const int32_t* each_choices;  // or a number of choices for each element

  // A Box's bounds. Without any, they are the dtype's own.
  double range[2];    // for every element
  const double* low;  // or one per element
  const double* high;

  bool is_binary;     // MultiBinary: each element is 0 or 1
  bool is_text;       // an output of uint8 [length]: ASCII, padded with zeros
  bool is_info;       // an output that belongs to the info, or one of `fields` that is only read
  bool is_step_only;  // an info that the reference's reset lacks, and that is then 0

  // A built-in env's state column through which an episode depends on earlier ones. It starts as
  // zeros, and a reset by a key clears it.
  bool is_carried_;

  // For a state column that holds a struct: what snapshots keep, up to the first without a name.
  // Any other byte must always be zero.
  const shoal_part* parts;

  size_t member_offset_, member_bytes_;
  const int32_t* more_axes_;  // for a built-in env: axes that follow `shape`, up to a zero
  uint64_t reserved_[1];
} shoal_field;

// The arrays of one kind of env. Each list ends at the first field without a name.
//
// The names of the observation's fields give its form. "obs" alone is an array; "0", "1" and so on
// make a Tuple; others make a Dict; and a slash nests them, as in "arms/0/angle".
typedef struct shoal_layout {
  shoal_field state[SHOAL_MAX_FIELDS];
  shoal_field outputs[SHOAL_MAX_FIELDS];
  shoal_field action;  // int32 with choices or binary, float32 or float64

  // Or in its place, the fields of a Tuple or a Dict, named as an observation's are. The action is
  // then one row of float64 that has all their elements, in this order.
  shoal_field actions[SHOAL_MAX_FIELDS];

  shoal_field frame;  // what `render` draws, if anything: uint8 [rows, columns, 3]

  // Snapshots and compiled programs are checked against these.
  uint32_t version;     // rises whenever the state changes its meaning
  uint64_t model_hash;  // of the file that the model was built from; by default, of text options

  const shoal_field* more_outputs_;  // for a built-in env: a list that follows `outputs`

  // For a built-in env: a list of float64 arrays that a caller may give, for all envs or for each.
  // The env's own layout has their names and numbers of axes, and `open` may give the rest.
  const shoal_field* array_params_;

  // For a built-in env whose cost depends on its options: a `step_nanos` that overrides the env's,
  // and the rows that its `step_group_` takes at once, which is a power of two or else 0.
  double step_nanos_;
  size_t group_size_;

  const char* const* action_names_;  // for a built-in env: one for each action, up to a NULL

  // The state that users may get and set by name: a list of up to SHOAL_MAX_FIELDS, which ends at
  // the first without a name. A value must be finite, and within its field's space.
  const shoal_field* fields;

  // For a built-in env whose default time limit depends on its options: that limit, or else 0.
  int64_t time_limit_;

  // How many players there are, up to SHOAL_MAX_PLAYERS, if the reward is to have an axis of them.
  // They take turns if the env has the info "current_player", which is an int32. Otherwise they
  // move at once, and the action holds all their moves. The info "legal_action_mask" is optional.
  // It is bool, with the action's shape and then an axis of its choices.
  int32_t num_players;

  uint32_t reserved_[1];
} shoal_layout;

// The value of one named option: a number, a pair of them, or text. A flag is 0 or 1, and Python's
// None is NaN.
typedef struct shoal_option {
  const char* name;
  double number;
  double second;  // an env finds `number` here too, unless it was given a pair
  bool is_pair;
  const char* text;  // NULL for a number. An env may read it only while it opens.

  // Or a list: a value for each env, or a pair. While it opens, an env finds the least in `number`
  // and the greatest in `second`.
  const double* list;
  size_t length;

  const int64_t* shape_;  // of a list with several axes: how many, and then the length of each
} shoal_option;

// A seed of up to 128 bits, read as NumPy reads the integer low + high * 2^64.
typedef struct shoal_seed {
  uint64_t low;
  uint64_t high;
} shoal_seed;

#endif  // SHOAL_TYPES_H_
