// The outline of an env whose reference is written in JAX, and takes a key in each reset and step.
//
//   typedef struct state { ... } state;
//   static void reset(state* self, shoal_key key, shoal_env_call* call) { ... }
//   static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call) {...}
//   SHOAL_KEYED_ENV(state, .layout.state[0].parts = parts, .layout.outputs = ..., ...);
//
// It is plain.h's, but each function gets the key that the reference's `reset_env` or `step_env`
// would. An env that was seeded with `seed` plays this loop, in every autoreset mode:
//
//   stream_key = reset_key = jax.random.key(seed)
//   reset:  reset_env(reset_key); reset_key = fold_in(reset_key, 2**32 - 1)
//   step:   stream_key, step_key = split(stream_key)
//           move_key, reset_key = split(step_key)    # as the reference's `step` does
//           step_env(move_key)
//
// Each step key is drawn a step ahead, and waits in a column. So an interface that takes the
// caller's keys only has to overwrite that column, on the CPU and on a GPU alike.
//
// If the reference's step takes no key, define SHOAL_STEPS_TAKE_KEYS as 0 before including this
// file. A step then leaves every key alone, and saves four hashes.

#ifndef SHOAL_ENVS_KEYED_H_
#define SHOAL_ENVS_KEYED_H_

#include "shoal/plain.h"
#include "shoal/threefry.h"

#ifndef SHOAL_STEPS_TAKE_KEYS
#define SHOAL_STEPS_TAKE_KEYS 1
#endif

// The state columns after the env's struct. Python's jax/_keys.py knows two of them by name.
enum {
  SHOAL_STREAM_KEY = 1,
  SHOAL_STEP_KEY,
  SHOAL_RESET_KEY,
  SHOAL_IS_MOVE_KEY,  // the step key is to be the move key as it is, for the next step only
};

static inline shoal_key* shoal_keys_at(const shoal_data* data, int column, size_t row) {
  return (shoal_key*)data->state[column] + row;
}

static inline uint8_t* shoal_is_move_key_at(const shoal_data* data, size_t row) {
  return (uint8_t*)data->state[SHOAL_IS_MOVE_KEY] + row;
}

static inline void shoal_seed_keys(const shoal_data* data, size_t row, shoal_seed seed) {
  shoal_key key = shoal_key_seeded(seed);
  *shoal_keys_at(data, SHOAL_RESET_KEY, row) = key;
  *shoal_keys_at(data, SHOAL_STEP_KEY, row) = shoal_key_split(&key);
  *shoal_keys_at(data, SHOAL_STREAM_KEY, row) = key;
  *shoal_is_move_key_at(data, row) = 0;
}

// Returns the reset key that follows another, for a second reset before any step.
static inline shoal_key shoal_next_reset_key(shoal_key key) {
  return shoal_key_fold_in(key, UINT32_MAX);
}

// Returns the key of a row's reset, and leaves the next one.
static inline shoal_key shoal_take_reset_key(const shoal_data* data, size_t row) {
  shoal_key* kept = shoal_keys_at(data, SHOAL_RESET_KEY, row);
  shoal_key key = *kept;
  *kept = shoal_next_reset_key(key);
  return key;
}

// Splits some rows' step keys into move keys and reset keys, and draws their next step keys. It
// copies single words, as a compiler does not vectorise copies of structs.
static inline void shoal_split_step_keys(size_t count, shoal_key* restrict streams,
                                         shoal_key* restrict steps, shoal_key* restrict resets,
                                         shoal_key* restrict moves) {
  for (size_t i = 0; i < count; i++) {
    shoal_key stream = {{streams[i].words[0], streams[i].words[1]}};
    shoal_key step = {{steps[i].words[0], steps[i].words[1]}};
    shoal_key keys[] = {shoal_key_child(stream, 0), shoal_key_child(stream, 1),
                        shoal_key_child(step, 0), shoal_key_child(step, 1)};
    streams[i].words[0] = keys[0].words[0], streams[i].words[1] = keys[0].words[1];
    steps[i].words[0] = keys[1].words[0], steps[i].words[1] = keys[1].words[1];
    moves[i].words[0] = keys[2].words[0], moves[i].words[1] = keys[2].words[1];
    resets[i].words[0] = keys[3].words[0], resets[i].words[1] = keys[3].words[1];
  }
}

// Writes the move keys of a run of rows that are about to step, in a loop that vectorises.
static inline void shoal_take_move_keys(const shoal_data* data, size_t first, size_t count,
                                        shoal_key* moves) {
  shoal_key* steps = shoal_keys_at(data, SHOAL_STEP_KEY, first);
  shoal_key given[SHOAL_RUN_ROWS_];
  for (size_t i = 0; i < count; i++) given[i] = steps[i];
  shoal_split_step_keys(count, shoal_keys_at(data, SHOAL_STREAM_KEY, first), steps,
                        shoal_keys_at(data, SHOAL_RESET_KEY, first), moves);
  uint8_t* is_move_key = shoal_is_move_key_at(data, first);
  for (size_t i = 0; i < count; i++) {
    if (is_move_key[i]) moves[i] = given[i];
    is_move_key[i] = 0;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): State and Action are types
#define SHOAL_KEYED_ROWS_(State, reset_rows, step_rows, Action)                             \
  static void reset_rows(const shoal_data* data, size_t row, const shoal_option* options) { \
    shoal_env_call call = {NULL, options, data, row, 0, false, false, NULL, -0.0};          \
    reset((State*)data->state[0] + row, shoal_take_reset_key(data, row), &call);            \
  }                                                                                         \
  static void step_rows(const shoal_data* data, size_t first, size_t count,                 \
                        const shoal_transition* io) {                                       \
    for (size_t done = 0; done < count; done += SHOAL_RUN_ROWS_) {                          \
      double common[SHOAL_RUN_ROWS_];                                                       \
      const shoal_run_ run = shoal_begin_run_(first, count, io, done, common);              \
      shoal_key moves[SHOAL_RUN_ROWS_];                                                     \
      const shoal_key no_key = {{0, 0}};                                                    \
      if (SHOAL_STEPS_TAKE_KEYS) shoal_take_move_keys(data, run.first, run.count, moves);   \
      for (size_t i = 0; i < run.count; i++) {                                              \
        shoal_env_call call;                                                                \
        const void* action = shoal_begin_step_(&call, data, &run, i);                       \
        shoal_key key = SHOAL_STEPS_TAKE_KEYS ? moves[i] : no_key;                          \
        step((State*)data->state[0] + run.first + i, (Action)action, key, &call);           \
        shoal_end_step_(&call, &run, i);                                                    \
      }                                                                                     \
      shoal_end_run_(&run);                                                                 \
    }                                                                                       \
  }                                                                                         \
  _Static_assert(__alignof__(State) <= 8, "XLA's buffers of state are aligned to 8 bytes")

// Defines the file's env from `reset` and `step`, and the other members of its shoal_env. `step`
// takes its action as a const int32_t* or float*.
#ifdef __CUDACC__
#define SHOAL_KEYED_ENV(State, ...)                                        \
  static void seed(const shoal_data* data, size_t row, shoal_seed given) { \
    shoal_seed_keys(data, row, given);                                     \
  }                                                                        \
  SHOAL_KEYED_ROWS_(State, reset, step, shoal_any_action_)
#else
// clang-format off
#define SHOAL_KEYED_ENV(State, ...)                                                   \
  SHOAL_KEYED_ROWS_(State, shoal_reset_rows_, shoal_step_rows_, const void*);         \
  SHOAL_ENV(.layout.state[0].name = "state", .layout.state[0].dtype = SHOAL_UINT8,    \
            .layout.state[0].shape = {sizeof(State)},                                 \
            .layout.state[SHOAL_STREAM_KEY] = {"stream_key", SHOAL_UINT32, {2}},      \
            .layout.state[SHOAL_STEP_KEY] = {"step_key", SHOAL_UINT32, {2}},          \
            .layout.state[SHOAL_RESET_KEY] = {"reset_key", SHOAL_UINT32, {2}},        \
            .layout.state[SHOAL_IS_MOVE_KEY] = {"is_move_key", SHOAL_UINT8},          \
            .reset = shoal_reset_rows_, .step = shoal_step_rows_,                     \
            .seed = shoal_seed_keys, .takes_jax_keys = true, __VA_ARGS__)
// clang-format on
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SHOAL_ENVS_KEYED_H_
