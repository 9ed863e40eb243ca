// What the protocols share: the common options, the constant model and the state columns.
//
// protocols.h says what a protocol is.

#ifndef SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_
#define SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_

#include <math.h>
#include <stdlib.h>

#include "envs/atari/image/stack.h"
#include "envs/atari/protocols/game.h"
#include "envs/migration.h"
#include "shoal/env.h"

enum { ATARI_MAX_SKIP = 1000, ATARI_MAX_NO_OPS = 10000, ATARI_MAX_STACK = 256 };

// clang-format off
// Indices of the options that every protocol has. A protocol numbers its own from OPT_OWN.
enum { OPT_PRESET, OPT_ROM, OPT_GAME, OPT_ANY_ROM, OPT_MODE, OPT_DIFFICULTY, OPT_STICKY,
       OPT_ALL_ACTIONS, OPT_OWN };

#define ATARI_FLAG(name, preset) {name, preset, 0, 1, true}
// An option that went into the stack's images. Their frames are gone, so they cannot be made again.
#define ATARI_IMAGE_OPTION(...) {__VA_ARGS__, .whole = true, .must_match = true}
#define ATARI_COMMON_OPTIONS(sticky_probability)                     \
  {"preset", .is_text = true, .takes_none = true},                   \
  {"rom", .is_text = true, .takes_none = true},                      \
  {"_game", .is_text = true},                                        \
  ATARI_FLAG("_any_rom", 0), /* for tests, which write their own */  \
  {"mode", NAN, .whole = true, .takes_none = true},                  \
  {"difficulty", NAN, .whole = true, .takes_none = true},            \
  {"repeat_action_probability", sticky_probability, 0, 1},           \
  ATARI_FLAG("full_action_space", 0)
#define ATARI_ALE_FRAMESKIP(preset) {"frameskip", preset, 1, ATARI_MAX_SKIP, true, .takes_pair = true}
#define ATARI_FRAME_LIMIT {"max_num_frames_per_episode", 108000, 0, INT32_MAX, true, true}
#define ATARI_CONTINUOUS_OPTIONS ATARI_FLAG("continuous", 0), {"continuous_action_threshold", 0.5}
// clang-format on

// Returns the value of `max_num_frames_per_episode`, or 0 for no limit.
static inline int32_t frame_limit(shoal_option option) {
  return isnan(option.number) ? 0 : (int32_t)option.number;
}

// The settings that the model needs from a protocol's own options.
typedef struct atari_settings {
  int32_t max_frames;  // in one game; 0 for no limit
  bool is_continuous;
  float threshold;  // of continuous actions
  atari_obs_format format;
} atari_settings;

// The fields of named state.
enum { FIELD_RAM, FIELD_LIVES, FIELD_GREY_SCREEN, NUM_FIELDS };

// The constant data that a pool's envs share.
typedef struct atari_model {
  atari_game_config config;
  atari_preprocessor preprocessor;
  atari_palette palette;
  atari_settings settings;
  uint8_t actions[ATARI_NUM_ACTIONS];  // ALE's action for each index of the action space
  const char* action_names[ATARI_NUM_ACTIONS + 1];
  shoal_field fields[NUM_FIELDS + 1];
} atari_model;

// One env's protocol state: what the references' wrappers keep around a game.
typedef struct atari_episode {
  shoal_random numpy_rng;   // NumPy's generator, for Gymnasium's no-ops and random frameskip
  shoal_twister no_op_rng;  // the std::mt19937 for the no-ops of EnvPool and AtariVectorEnv
  uint32_t seeds[2];        // [0] for those two generators, and [1] for sticky actions
  uint32_t needs_load;      // the next reset reloads the ROM and applies `seeds`
  int32_t lives;            // after the last step
  int32_t reward;           // of the last step, unclipped
  int32_t frames;           // played in this game since the no-ops; only preset "ale" counts them
  uint8_t is_first;         // there has been no step since a reset or a lost life
  uint8_t has_lost_life;    // in the last step; only Gymnasium's option counts the final life
  uint8_t lives_differ;     // the last step changed the number of lives, up or down
  uint8_t unused;
  atari_stack_head stack;
} atari_episode;

// The state columns. The last two exist only with a frame stack, and a protocol's own follow.
enum { COLUMN_GAME_STATE, COLUMN_SCREENS, COLUMN_EPISODE, COLUMN_POOLED, COLUMN_IMAGES };

// Creates the model: checks the common options and loads the ROM. It fills the layout's state,
// action and frame and, if there is a frame stack, its first output.
shoal_status shoal_atari_open(const shoal_option* options, atari_settings settings,
                              shoal_layout* layout, void** opened, shoal_error* error);
void shoal_atari_close(void* model);
void* shoal_atari_open_scratch(const void* model);
void shoal_atari_render(const shoal_data* data, size_t row, uint8_t* rgb);

// Named state: its declaration, and the env's hooks.
void shoal_atari_lay_out_fields(atari_model* model, shoal_layout* layout);
void shoal_atari_get(const shoal_data* data, size_t row, size_t field, void* value);
void shoal_atari_set(const shoal_data* data, size_t row, const void* const* values);
shoal_random* shoal_atari_np_random(const shoal_data* data, size_t row);

// The `score_` of a protocol that clips rewards, and never resumes a game.
shoal_score_ shoal_atari_score(const shoal_data* data, size_t row);

// Draws one env's screen in grey.
void shoal_atari_render_grey(const shoal_data* data, size_t row, uint8_t* grey);

// The part of `convert` that all protocols share. It refuses another mode or difficulty, since a
// game takes those into its own memory when it starts.
uint32_t shoal_atari_convert(const shoal_conversion* conversion);

// Fills `error` for a game that cannot get through its menu to the chosen mode.
shoal_status shoal_atari_fail_stuck(const atari_game_config* config, shoal_error* error);

#define ATARI_COMMON_FUNCTIONS                                                                 \
  .close = shoal_atari_close, .open_scratch = shoal_atari_open_scratch, .close_scratch = free, \
  .render = shoal_atari_render, .get = shoal_atari_get, .set = shoal_atari_set,                \
  .np_random_ = shoal_atari_np_random, .can_fail = true, .step_nanos = 40000

static inline const atari_model* model_of(const shoal_data* data) {
  return data->model;
}

static inline int32_t option_of(const shoal_data* data, int index) {
  return (int32_t)data->options[index].number;
}

static inline atari_game_state* game_state_at(const shoal_data* data, size_t row) {
  return (atari_game_state*)data->state[COLUMN_GAME_STATE] + row;
}

static inline atari_episode* episode_at(const shoal_data* data, size_t row) {
  return (atari_episode*)data->state[COLUMN_EPISODE] + row;
}

static inline size_t screen_pixels(const atari_model* model) {
  return (size_t)model->config.machine.picture.height * ATARI_WIDTH;
}

static inline uint8_t* screens_at(const shoal_data* data, size_t row) {
  return (uint8_t*)data->state[COLUMN_SCREENS] + row * 2 * screen_pixels(model_of(data));
}

static inline const uint8_t* current_screen(const shoal_data* data, size_t row) {
  return screens_at(data, row) +
         (game_state_at(data, row)->console.screen & 1) * screen_pixels(model_of(data));
}

static inline atari_stack stack_at(const shoal_data* data, size_t row) {
  const atari_obs_format* format = &model_of(data)->preprocessor.format;
  return (atari_stack){&episode_at(data, row)->stack,
                       (uint8_t*)data->state[COLUMN_POOLED] + row * format_pooled_bytes(format),
                       (uint8_t*)data->state[COLUMN_IMAGES] +
                           row * (size_t)format->depth * format_image_bytes(format)};
}

// Attaches to a row's game. shoal_game_detach must follow.
static inline atari_game game_at(const shoal_data* data, size_t row) {
  return shoal_game_attach(&model_of(data)->config, game_state_at(data, row), screens_at(data, row),
                           data->scratch);
}

#endif  // SHOAL_ENVS_ATARI_PROTOCOLS_MODEL_H_
