// What the four protocols share: their first options, the model, and the layout of the state.
//
// A protocol is one library's way of turning a game into an env. Each is a shoal_env of its own,
// with that library's option names.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_

#include <math.h>
#include <stdlib.h>

#include "envs/atari/image/stack.h"
#include "envs/atari/player.h"
#include "shoal/env.h"

enum { ATARI_MAX_SKIP = 1000, ATARI_MAX_NO_OPS = 10000, ATARI_MAX_STACK = 256 };

// clang-format off
enum { OPT_PRESET, OPT_ROM, OPT_GAME, OPT_ANY_ROM, OPT_MODE, OPT_DIFFICULTY, OPT_STICKINESS,
       OPT_ALL_ACTIONS, OPT_OWN };

#define ATARI_FLAG(name, preset) {name, preset, 0, 1, true}
#define ATARI_COMMON_OPTIONS(stickiness)                             \
  {"preset", .is_text = true, .takes_none = true},                   \
  {"rom", .is_text = true, .takes_none = true},                      \
  {"_game", .is_text = true},                                        \
  ATARI_FLAG("_any_rom", 0), /* for tests, which write their own */  \
  {"mode", NAN, .whole = true, .takes_none = true},                  \
  {"difficulty", NAN, .whole = true, .takes_none = true},            \
  {"repeat_action_probability", stickiness, 0, 1},                   \
  ATARI_FLAG("full_action_space", 0)
#define ATARI_FRAME_LIMIT {"max_num_frames_per_episode", 108000, 0, INT32_MAX, true, true}
#define ATARI_CONTINUOUS_OPTIONS ATARI_FLAG("continuous", 0), {"continuous_action_threshold", 0.5}
// clang-format on

// Returns 0 for no limit.
static inline int32_t frame_limit(shoal_option option) {
  return isnan(option.number) ? 0 : (int32_t)option.number;
}

// What a protocol's own options come to, as far as the model depends on them.
typedef struct atari_choices {
  int32_t max_frames;
  bool is_continuous;
  float threshold;  // of continuous actions
  atari_format format;
} atari_choices;

typedef struct atari_model {
  atari_setup setup;
  atari_lens lens;
  atari_palette palette;
  atari_choices choices;
  uint8_t actions[ATARI_NUM_ACTIONS];  // by the agent's number for them
} atari_model;

// The state that the protocols keep around a game.
typedef struct atari_episode {
  shoal_random numpy;    // for Gymnasium's protocols,
  shoal_twister no_ops;  // for the others
  uint32_t seeds[2];     // of whichever of those is used, and of sticky actions
  uint32_t needs_load;   // the next reset starts from those seeds
  int32_t lives;         // after the last step
  int32_t reward;        // of the last step, unclipped
  int32_t frames;        // that the agent has played in this game
  uint8_t is_first;      // there has been no step since a reset or a lost life
  uint8_t has_lost_life;
  uint8_t lives_differ;  // from before the last step, either way
  uint8_t unused;
  atari_stack_head stack;
} atari_episode;

enum { COLUMN_PLAY, COLUMN_SCREENS, COLUMN_EPISODE, COLUMN_POOLED, COLUMN_IMAGES };

// Loads the ROM and checks the common options. It fills in the state, the action, the frame and, if
// there is a stack, the first output.
shoal_status shoal_atari_open(const shoal_option* options, atari_choices choices,
                              shoal_layout* layout, void** opened, shoal_error* error);
void shoal_atari_close(void* model);
void* shoal_atari_open_scratch(const void* model);
void shoal_atari_render(const shoal_data* data, size_t row, uint8_t* rgb);

// Words the error for a game that is stuck in its menu.
shoal_status shoal_atari_explain_stuck(const atari_setup* setup, shoal_error* error);

#define ATARI_COMMON_FUNCTIONS                                                                 \
  .close = shoal_atari_close, .open_scratch = shoal_atari_open_scratch, .close_scratch = free, \
  .render = shoal_atari_render, .can_fail = true, .step_nanos = 40000

static inline const atari_model* model_of(const shoal_data* data) {
  return data->model;
}

static inline int32_t option_of(const shoal_data* data, int index) {
  return (int32_t)data->options[index].number;
}

static inline atari_play* play_at(const shoal_data* data, size_t row) {
  return (atari_play*)data->state[COLUMN_PLAY] + row;
}

static inline atari_episode* episode_at(const shoal_data* data, size_t row) {
  return (atari_episode*)data->state[COLUMN_EPISODE] + row;
}

static inline size_t screen_pixels(const atari_model* model) {
  return (size_t)model->setup.machine.picture.height * ATARI_WIDTH;
}

static inline uint8_t* screens_at(const shoal_data* data, size_t row) {
  return (uint8_t*)data->state[COLUMN_SCREENS] + row * 2 * screen_pixels(model_of(data));
}

static inline const uint8_t* current_screen(const shoal_data* data, size_t row) {
  return screens_at(data, row) +
         (play_at(data, row)->console.screen & 1) * screen_pixels(model_of(data));
}

static inline atari_stack stack_at(const shoal_data* data, size_t row) {
  const atari_format* format = &model_of(data)->lens.format;
  return (atari_stack){&episode_at(data, row)->stack,
                       (uint8_t*)data->state[COLUMN_POOLED] + row * format_pooled_bytes(format),
                       (uint8_t*)data->state[COLUMN_IMAGES] +
                           row * (size_t)format->depth * format_image_bytes(format)};
}

static inline atari_player player_at(const shoal_data* data, size_t row) {
  return shoal_player_enter(&model_of(data)->setup, play_at(data, row), screens_at(data, row),
                            data->scratch);
}

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_
