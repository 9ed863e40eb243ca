// Short forms for declaring the family's envs, and the model that holds their named state's spaces.
//
// The macros describe members of the file's `state`, whose elements all take four bytes. A field
// has the name and the meaning of a member of gymnax's EnvState.

#ifndef SHOAL_ENVS_GYMNAX_DECLARING_H_
#define SHOAL_ENVS_GYMNAX_DECLARING_H_

#include <float.h>
#include <stdlib.h>

#include "shoal/plain.h"

enum { MAX_SIDE = 4096, MAX_COUNT = 1 << 20 };  // of a grid; of bits, distractors and the like

// clang-format off
#define DTYPE_OF(member)                                                                      \
  _Generic(((state*)0)->member, float: SHOAL_FLOAT32, float*: SHOAL_FLOAT32,                  \
           int32_t: SHOAL_INT32, int32_t*: SHOAL_INT32, uint32_t: SHOAL_UINT32,               \
           shoal_key: SHOAL_UINT32)
#define PART(member) \
  {#member, DTYPE_OF(member), offsetof(state, member), sizeof(((state*)0)->member) / 4}

// A field of named state that is a member. Its shape and its space may follow.
#define FIELD(member, ...) {#member, DTYPE_OF(member), __VA_ARGS__, SHOAL_MEMBER(state, member)}
#define SCALAR .shape = {0}
#define PAIR .shape = {2}

// An observation that is the first floats of the state. Its space may follow.
#define LEADING_FLOATS(count, ...) \
  {"obs", SHOAL_FLOAT32, {count}, .member_bytes_ = (count) * sizeof(float), __VA_ARGS__}
#define ANY_FLOAT .range = {-FLT_MAX, FLT_MAX}

// Options: one that sizes arrays, and params of three kinds.
#define SIZE(name, preset, low, high) {name, preset, low, high, .whole = true, .must_match = true}
#define REAL_PARAM(name, preset) {name, preset, -FLT_MAX, FLT_MAX, .is_param = true}
#define STEPS_PARAM(name, preset, low) \
  {name, preset, low, INT32_MAX, .whole = true, .is_param = true}
#define FLAG_PARAM(name, preset) {name, preset, 0, 1, .whole = true, .is_param = true}

// The members of every env's declaration. The file defines `parts`, `fields` and `render`.
#define COMMON_MEMBERS                                                                        \
  .layout.state[0].parts = parts, .layout.fields = fields,                                    \
  .layout.frame = {"frame", SHOAL_UINT8, {FRAME_SIDE, FRAME_SIDE, 3}}, .render = render,      \
  .is_portable = true
// clang-format on

// The model of an env whose fields depend on its options. Resets and steps never read it.
typedef struct shoal_gymnax_model {
  shoal_field fields[8];
  int32_t extent[2];   // a grid's rows and columns, for a field's `each_choices`
  size_t state_bytes;  // of one row's struct
  size_t array_bytes;  // of one row of the ARRAY column
} shoal_gymnax_model;

// Makes a model with a copy of the layout's fields, for `open` to amend and `free` to close.
// Returns NULL for lack of memory, with the cause in `error`.
shoal_gymnax_model* shoal_gymnax_open(shoal_layout* layout, void** made, shoal_error* error);

// Gives a shape to the ARRAY column and to the field that shows it. For one axis, `columns` is 0.
void shoal_gymnax_shape_array(shoal_gymnax_model* model, shoal_layout* layout, size_t field,
                              int32_t rows, int32_t columns);

// The `get` and `set` of an env with such a model. A field that is no member is the ARRAY column.
void shoal_gymnax_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_gymnax_set(const shoal_data* data, size_t row, const void* const* values);

// Refuses one number for an option that takes a pair or None. `meaning` says what the pair is.
shoal_status shoal_gymnax_check_pair(const shoal_option* option, const char* meaning,
                                     shoal_error* error);

#endif  // SHOAL_ENVS_GYMNAX_DECLARING_H_
