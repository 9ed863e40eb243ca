// What the rules of gymnax's bsuite and misc envs share. Each env has keyed.h's outline.
//
// gymnax computes in float32, and so do these files. `observe` sees neither params nor the time
// limit, so a part of an observation that depends on them is kept in the state. An array whose size
// depends on an option has a column of its own. As any bytes may be the state, counters are
// unsigned, and an index passes through `within` before it is used.

#ifndef SHOAL_ENVS_GYMNAX_GYMNAX_H_
#define SHOAL_ENVS_GYMNAX_GYMNAX_H_

#include <string.h>

#include "envs/keyed.h"

// The state columns that some envs add to keyed.h's.
enum {
  ARRAY = SHOAL_IS_MOVE_KEY + 1,
  WORK,  // room for a draw's intermediate values, as a portable env has no scratch
};

//-------------------------------------------- options --------------------------------------------

// Returns a whole option that all envs share.
static inline int32_t whole_option(const shoal_data* data, int index) {
  return (int32_t)data->options[index].number;
}

static inline float real_param(const shoal_env_call* call, int index) {
  return (float)shoal_env_option(call, index);
}

// Returns a param that is a number of steps.
static inline uint32_t steps_param(const shoal_env_call* call, int index) {
  return (uint32_t)shoal_env_option(call, index);
}

static inline bool flag_param(const shoal_env_call* call, int index) {
  return shoal_env_option(call, index) != 0;
}

//-------------------------------------------- numbers --------------------------------------------

// Returns the nearest index from 0 to count - 1, as JAX does when it reads out of bounds.
static inline int32_t within(int32_t index, int32_t count) {
  return index < 0 ? 0 : index < count ? index : count - 1;
}

// Returns jnp.clip(x, low, high): NaN passes through, and `high` wins if the bounds cross.
static inline float clipped(float x, float low, float high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// Returns the time as the meta-learning envs show it: as it is, or from -1 to 1 over 100 steps.
static inline float clock_of(uint32_t time, bool is_normalized) {
  return is_normalized ? 2 * (float)time / 100 - 1 : (float)time;
}

//--------------------------------------------- grids ---------------------------------------------

enum { UP, RIGHT, DOWN, LEFT, NUM_DIRECTIONS };

// Returns how a move in a direction changes the row.
static inline int32_t rows_moved(int32_t direction) {
  return (direction == DOWN) - (direction == UP);
}

static inline int32_t columns_moved(int32_t direction) {
  return (direction == RIGHT) - (direction == LEFT);
}

// Returns whether two pairs of a row and a column are equal.
static inline bool is_same_cell(const int32_t* a, const int32_t* b) {
  return a[0] == b[0] && a[1] == b[1];
}

#ifndef __CUDACC__
#include "envs/gymnax/declaring.h"
#include "envs/gymnax/drawing.h"
#endif

#endif  // SHOAL_ENVS_GYMNAX_GYMNAX_H_
