// The plain way to write an env: a struct for one env's state, a reset and a step.
//
//   typedef struct state { float obs[2]; ... } state;
//   static void reset(state* self, shoal_env_call* call) { ... }
//   static void step(state* self, const int32_t* action, shoal_env_call* call) { ... }
//   SHOAL_PLAIN_ENV(state, .name = "Mine-v0", .layout.outputs = ..., .layout.action = ...);
//
// The struct holds all that decides the future, and no pointer. It starts as zeros, and a reset
// finds it as the last episode left it. `shoal new` writes a whole example.

#ifndef SHOAL_PLAIN_H_
#define SHOAL_PLAIN_H_

#include "shoal/env.h"

// One env's reset or step.
typedef struct shoal_env_call {
  shoal_random* random;               // this env's stream
  const shoal_option* reset_options;  // in a reset, in the order declared
  const shoal_data* data;             // with the model and the scratch
  size_t row;

  // What a step gives. They start as zeros.
  double reward;
  bool terminated;
  bool truncated;   // for a limit of the env's own; max_episode_steps is the engine's work
  double* rewards;  // with players: one for each, to which `reward` is added

  double sole_reward_;  // what `rewards` points to without players, so that it stays in a register
} shoal_env_call;

// The most rows in a run. A GPU's thread has one.
#ifdef __CUDACC__
enum { SHOAL_RUN_ROWS_ = 1 };
#else
enum { SHOAL_RUN_ROWS_ = 64 };
#endif

// A run: consecutive rows that one loop steps. What players need is done before and after that
// loop, so that an env without them pays nothing in it.
typedef struct shoal_run_ {
  size_t first;
  size_t count;
  shoal_transition io;  // its `reward` has one for each row; a copy stays in registers
  double* rewards;      // with players, those of each
} shoal_run_;

// Returns the run that starts `done` rows into a step. With players, each row's `reward` goes to
// `common`. A sum that starts at -0 keeps the sign of a zero that is added to it.
static inline shoal_run_ shoal_begin_run_(size_t first, size_t count, const shoal_transition* io,
                                          size_t done, double common[SHOAL_RUN_ROWS_]) {
  size_t rows = count - done < SHOAL_RUN_ROWS_ ? count - done : (size_t)SHOAL_RUN_ROWS_;
  shoal_run_ run = {first + done, rows, *io, io->reward + done * io->num_players};
  run.io.action = (const char*)io->action + done * io->action_bytes;
  run.io.reward = io->num_players ? common : io->reward + done;
  run.io.terminated += done;
  run.io.truncated += done;
  for (size_t i = 0; i < rows * run.io.num_players; i++) run.rewards[i] = -0.0;
  return run;
}

// Readies a call for the step of a run's row `i`, and returns the row's action.
static inline const void* shoal_begin_step_(shoal_env_call* call, const shoal_data* data,
                                            const shoal_run_* run, size_t i) {
  size_t row = run->first + i;
  shoal_env_call fresh = {data->random + row, NULL, data, row, 0, false, false, NULL, -0.0};
  *call = fresh;
  call->rewards =
      run->io.num_players ? run->rewards + i * run->io.num_players : &call->sole_reward_;
  return (const char*)run->io.action + i * run->io.action_bytes;
}

// Writes what that step gave.
static inline void shoal_end_step_(const shoal_env_call* call, const shoal_run_* run, size_t i) {
  run->io.reward[i] = call->sole_reward_ + call->reward;
  run->io.terminated[i] = call->terminated;
  run->io.truncated[i] = call->truncated;
}

// Adds each row's `reward` to those of its players.
static inline void shoal_end_run_(const shoal_run_* run) {
  size_t players = run->io.num_players;
  for (size_t player = 0; player < players; player++) {
    for (size_t i = 0; i < run->count; i++) run->rewards[i * players + player] += run->io.reward[i];
  }
}

// Returns the number that option `index` has for this env.
static inline double shoal_env_option(const shoal_env_call* call, int index) {
  const double* own = call->data->params[index];
  return own ? own[call->row] : call->data->options[index].number;
}

// Ends the field of an output or of named state: it is this member of the struct.
#define SHOAL_MEMBER(State, member) \
  .member_offset_ = offsetof(State, member), .member_bytes_ = sizeof(((State*)0)->member)

// NOLINTBEGIN(bugprone-macro-parentheses): State is a type
#define SHOAL_PLAIN_ROWS_(State, reset_rows, step_rows, Action)                                  \
  static void reset_rows(const shoal_data* data, size_t row, const shoal_option* options) {      \
    shoal_env_call call = {data->random + row, options, data, row, 0, false, false, NULL, -0.0}; \
    reset((State*)data->state[0] + row, &call);                                                  \
  }                                                                                              \
  static void step_rows(const shoal_data* data, size_t first, size_t count,                      \
                        const shoal_transition* io) {                                            \
    for (size_t done = 0; done < count; done += SHOAL_RUN_ROWS_) {                               \
      double common[SHOAL_RUN_ROWS_];                                                            \
      const shoal_run_ run = shoal_begin_run_(first, count, io, done, common);                   \
      for (size_t i = 0; i < run.count; i++) {                                                   \
        shoal_env_call call;                                                                     \
        const void* action = shoal_begin_step_(&call, data, &run, i);                            \
        step((State*)data->state[0] + run.first + i, (Action)action, &call);                     \
        shoal_end_step_(&call, &run, i);                                                         \
      }                                                                                          \
      shoal_end_run_(&run);                                                                      \
    }                                                                                            \
  }                                                                                              \
  _Static_assert(__alignof__(State) <= 16, "an env's state is aligned to at most 16 bytes")

// Defines the file's env from `reset` and `step`, and the other members of its shoal_env. `step`
// takes its action as a const int32_t*, float* or double*, whichever the action's dtype is.
#ifdef __CUDACC__
struct shoal_any_action_ {
  const void* action;
  template <class T>
  operator const T*() const {
    return (const T*)action;
  }
};
#define SHOAL_PLAIN_ENV(State, ...) SHOAL_PLAIN_ROWS_(State, reset, step, shoal_any_action_)
#else
// clang-format off
#define SHOAL_PLAIN_ENV(State, ...)                                                   \
  SHOAL_PLAIN_ROWS_(State, shoal_reset_rows_, shoal_step_rows_, const void*);         \
  SHOAL_ENV(.layout.state[0].name = "state", .layout.state[0].dtype = SHOAL_UINT8,    \
            .layout.state[0].shape = {sizeof(State)},                                 \
            .reset = shoal_reset_rows_, .step = shoal_step_rows_,                     \
            .action_dtype_ = _Generic(&step,                                          \
                void (*)(State*, const int32_t*, shoal_env_call*): SHOAL_INT32,       \
                void (*)(State*, const float*, shoal_env_call*): SHOAL_FLOAT32,       \
                void (*)(State*, const double*, shoal_env_call*): SHOAL_FLOAT64),     \
            __VA_ARGS__)
// clang-format on
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SHOAL_PLAIN_H_
