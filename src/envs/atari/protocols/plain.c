// The `ALE/Pong-v5` ids: ale-py's AtariEnv, which observes the raw screen or the RAM.

#include "envs/atari/protocols/common.h"
#include "envs/atari/protocols/protocols.h"

enum { OBS_TYPE = OPT_OWN, FRAMESKIP, MAX_FRAMES, CONTINUOUS, THRESHOLD };
enum { RGB, GRAYSCALE, RAM };

static const char* const obs_types[] = {"rgb", "grayscale", "ram", NULL};

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  shoal_status status = shoal_atari_check_frameskip(options[FRAMESKIP], error);
  if (status) return status;
  atari_settings settings = {frame_limit(options[MAX_FRAMES]), options[CONTINUOUS].number != 0,
                             (float)options[THRESHOLD].number};
  status = shoal_atari_open(options, settings, layout, model, error);

  shoal_field* obs = &layout->outputs[0];
  memcpy(obs->shape, layout->frame.shape, sizeof obs->shape);
  if (options[OBS_TYPE].number == GRAYSCALE) obs->shape[2] = 0;
  if (options[OBS_TYPE].number == RAM) *obs = (shoal_field){"obs", SHOAL_UINT8, {ATARI_RAM_BYTES}};
  return status;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  atari_game game = game_at(data, row);
  shoal_atari_new_game(&game, episode_at(data, row));
  shoal_atari_end_reset(data, row, &game);
}

static atari_step_result step_row(const shoal_data* data, size_t row, atari_game* game,
                                  atari_agent_input input) {
  int64_t reward =
      shoal_atari_play_ale_step(game, episode_at(data, row), input, data->options[FRAMESKIP], true);
  return (atari_step_result){(double)reward, game_is_over(game), game_is_out_of_frames(game)};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  const atari_model* model = model_of(data);
  uint8_t* obs = outputs[0];
  for (size_t row = first; row < first + count; row++) {
    if (option_of(data, OBS_TYPE) == RGB) {
      shoal_atari_render(data, row, obs);
      obs += 3 * screen_pixels(model);
    } else if (option_of(data, OBS_TYPE) == GRAYSCALE) {
      shoal_atari_render_grey(data, row, obs);
      obs += screen_pixels(model);
    } else {
      memcpy(obs, game_state_at(data, row)->console.ram, ATARI_RAM_BYTES);
      obs += ATARI_RAM_BYTES;
    }
  }
  shoal_atari_write_gymnasium_info(data, first, count, outputs);
}

static const shoal_history history = {.convert = shoal_atari_convert};

const shoal_env shoal_atari_plain = {
    .layout.outputs = {{"obs", SHOAL_UINT8}, ATARI_GYMNASIUM_INFO},
    .options = {ATARI_COMMON_OPTIONS(0.25),
                {"obs_type", RGB, .words = obs_types},
                ATARI_ALE_FRAMESKIP(4),
                ATARI_FRAME_LIMIT,
                ATARI_CONTINUOUS_OPTIONS},
    .reset = reset,
    .step = step,
    .observe = observe,
    .seed = shoal_atari_seed_as_gymnasium,
    .open = open,
    .history_ = &history,
    ATARI_COMMON_FUNCTIONS,
};
