// The outline of a MinAtar game, on top of keyed.h's. A game's file defines these:
//
//   typedef struct state { ... } state;
//   enum { ..., CHANNELS };
//   static void reset(state* self, shoal_key key, shoal_env_call* call);
//   static void step(state* self, const int32_t* action, shoal_key key, shoal_env_call* call);
//   static void draw(const state* self, canvas obs);  // marks its objects
//
// It ends with MINATAR_ENV, which makes the observation and the frame from `draw`.

#ifndef SHOAL_ENVS_MINATAR_GAME_H_
#define SHOAL_ENVS_MINATAR_GAME_H_

#include "envs/keyed.h"
#include "envs/minatar/board.h"

// The full set of actions. A game's minimal set has those that do something in it.
enum { NOOP, LEFT, UP, RIGHT, DOWN, FIRE, NUM_ACTIONS };

// The option that every game has. Its params follow.
enum { USE_MINIMAL_ACTION_SET, FIRST_PARAM };

static inline int32_t param(const shoal_env_call* call, int index) {
  return (int32_t)shoal_env_option(call, index);
}

// Returns the member of the full set that an action stands for.
static inline int32_t full_action(const shoal_env_call* call, int32_t action,
                                  const int32_t* minimal_set) {
  return param(call, USE_MINIMAL_ACTION_SET) ? minimal_set[action] : action;
}

// Return the change in x and in y that an action of the full set asks for.
static inline int32_t sideways(int32_t action) {
  return (action == RIGHT) - (action == LEFT);
}

static inline int32_t downwards(int32_t action) {
  return (action == DOWN) - (action == UP);
}

// Clears and draws one row at a time, so that the marks land in the first-level cache.
#define MINATAR_OBSERVE_()                                                                        \
  static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) { \
    for (size_t i = 0; i < count; i++) {                                                          \
      canvas obs = {(float*)outputs[0] + i * CELLS * CHANNELS, CHANNELS};                         \
      for (int place = 0; place < CELLS * CHANNELS; place++) obs.values[place] = 0;               \
      draw((const state*)data->state[0] + first + i, obs);                                        \
    }                                                                                             \
  }

#ifdef __CUDACC__
#define MINATAR_ENV(...) MINATAR_OBSERVE_() SHOAL_KEYED_ENV(state)
#else
#include "envs/minatar/frame.h"
#include "envs/minatar/members.h"

static inline shoal_status open_model(const shoal_option* options, shoal_layout* layout,
                                      void** model, shoal_error* error) {
  (void)model, (void)error;
  if (options[USE_MINIMAL_ACTION_SET].number == 0) layout->action.choices = NUM_ACTIONS;
  return SHOAL_OK;
}

// Declare a param that is any int32, and one that is a flag.
#define PARAM(name, preset) \
  { name, preset, INT32_MIN, INT32_MAX, .whole = true, .is_param = true }
#define FLAG_PARAM(name) \
  { name, 1, 0, 1, .whole = true, .is_param = true }

// Defines the file's env, from the size of its minimal set of actions and further members of its
// shoal_env. The file also has `parts` and `fields`, which members.h helps to list.
// clang-format off
#define MINATAR_ENV(minimal_actions, ...)                                                     \
  MINATAR_OBSERVE_()                                                                          \
  static void render(const shoal_data* data, size_t row, uint8_t* rgb) {                      \
    float values[CELLS * CHANNELS];                                                           \
    observe(data, row, 1, (void*[]){values});                                                 \
    shoal_minatar_paint((canvas){values, CHANNELS}, rgb);                                     \
  }                                                                                           \
  SHOAL_KEYED_ENV(state,                                                                      \
      .layout.state[0].parts = parts,                                                         \
      .layout.outputs = {{"obs", SHOAL_FLOAT32, {SIDE, SIDE, CHANNELS}, .range = {0, 1}}},    \
      .layout.action = {"action", SHOAL_INT32, .choices = (minimal_actions)},                 \
      .layout.frame = {"frame", SHOAL_UINT8, {FRAME_SIDE, FRAME_SIDE, 3}},                    \
      .layout.fields = fields,                                                                \
      .options[USE_MINIMAL_ACTION_SET] = {"use_minimal_action_set", 1, 0, 1, .whole = true},  \
      .observe = observe, .render = render, .open = open_model, .is_portable = true,          \
      __VA_ARGS__)
// clang-format on
#endif

#endif  // SHOAL_ENVS_MINATAR_GAME_H_
