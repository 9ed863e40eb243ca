// preset="gymnasium": FrameStackObservation over AtariPreprocessing, over ale-py's AtariEnv with a
// frameskip of 1.

#include "envs/atari/protocols/common.h"
#include "envs/atari/protocols/protocols.h"

// clang-format off
enum { NOOP_MAX = OPT_OWN, FRAME_SKIP, SCREEN_SIZE, ENDS_AT_LOST_LIFE, GREY, NEW_AXIS, SCALE,
       STACK_SIZE, PADDING, MAX_FRAMES };
// clang-format on

static const char* const paddings[] = {"reset", "zero", NULL};

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  bool is_grey = options[GREY].number != 0;
  atari_obs_format format = {.height = (int)options[SCREEN_SIZE].second,
                             .width = (int)options[SCREEN_SIZE].number,
                             .depth = (int)options[STACK_SIZE].number,
                             .is_grey = is_grey,
                             .has_channels_last = !is_grey || options[NEW_AXIS].number != 0,
                             .is_scaled = options[SCALE].number != 0};
  atari_settings settings = {frame_limit(options[MAX_FRAMES]), .format = format};
  return shoal_atari_open(options, settings, layout, model, error);
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  const atari_model* model = model_of(data);
  atari_episode* episode = episode_at(data, row);
  atari_game game = game_at(data, row);
  uint32_t is_seeded = episode->needs_load;
  shoal_atari_new_game(&game, episode);

  // as in the wrapper, action 0 stands for NOOP, and a game that ends repeats the whole reset
  int32_t most = option_of(data, NOOP_MAX);
  int32_t no_ops = most ? shoal_random_integer(&episode->numpy_rng, 1, most + 1) : 0;
  for (int32_t i = 0; i < no_ops && !game_is_stuck(&game); i++) {
    shoal_game_act(&game, model->actions[0], 1);
    if (!game_is_over(&game) && !game_is_out_of_frames(&game)) continue;
    episode->needs_load = is_seeded;
    shoal_atari_new_game(&game, episode);
  }
  shoal_atari_end_reset(data, row, &game);
  episode->lives = game_lives(&game);
  shoal_stack_restart(&model->preprocessor, stack_at(data, row),
                      single_frame(current_screen(data, row)), option_of(data, PADDING));
}

static atari_step_result step_row(const shoal_data* data, size_t row, atari_game* game,
                                  atari_agent_input input) {
  const atari_episode* episode = episode_at(data, row);
  atari_frameskip skip = {option_of(data, FRAME_SKIP), .max_pools = true,
                          .stops_at_any_lost_life = option_of(data, ENDS_AT_LOST_LIFE)};
  shoal_atari_play_frameskip(data, row, game, input, skip);

  bool ends_with_life = skip.stops_at_any_lost_life && episode->has_lost_life;
  return (atari_step_result){episode->reward, game_is_over(game) || ends_with_life,
                             game_is_out_of_frames(game)};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[0]);
  shoal_atari_write_gymnasium_info(data, first, count, outputs);
}

// Rewrites the images that no step has replaced yet. The reset's own image is in slot 0.
static void pad_again(const shoal_conversion* conversion) {
  shoal_migration* fields = conversion->fields;
  const atari_obs_format* format = &((const atari_model*)fields->model)->preprocessor.format;
  size_t bytes = format_image_bytes(format);
  size_t depth = (size_t)format->depth;
  uint8_t* images =
      fields->edit(fields, (shoal_values){"images", NULL, SHOAL_UINT8, depth * bytes});
  for (size_t slot = (size_t)(uint32_t)shoal_saved_elapsed(conversion) + 1; images && slot < depth;
       slot++) {
    if (conversion->options[PADDING].number != 0) {
      memset(images + slot * bytes, 0, bytes);
    } else {
      memcpy(images + slot * bytes, images, bytes);
    }
  }
}

static uint32_t convert(const shoal_conversion* conversion) {
  shoal_migration* fields = conversion->fields;
  if (shoal_changed(conversion, PADDING)) pad_again(conversion);
  if (shoal_changed(conversion, ENDS_AT_LOST_LIFE)) {  // without it, steps do not count the lives
    int32_t lives = 0;
    fields->read(fields, (shoal_values){"play", "tally.shown_lives", SHOAL_INT32, 1, &lives});
    fields->write(fields, (shoal_values){"episode", "lives", SHOAL_INT32, 1, &lives});
  }
  return shoal_atari_convert(conversion);
}

static const shoal_history history = {.convert = convert};

const shoal_env shoal_atari_gymnasium = {
    .layout.outputs = {{"obs"}, ATARI_GYMNASIUM_INFO},
    .options = {ATARI_COMMON_OPTIONS(0.25),
                {"noop_max", 30, 0, ATARI_MAX_NO_OPS, true},
                {"frame_skip", 4, 1, ATARI_MAX_SKIP, true},
                ATARI_IMAGE_OPTION("screen_size", 84, 1, ATARI_MAX_SIDE, .takes_pair = true),
                ATARI_FLAG("terminal_on_life_loss", 0),
                ATARI_IMAGE_OPTION("grayscale_obs", 1, 0, 1),
                ATARI_FLAG("grayscale_newaxis", 0),
                ATARI_FLAG("scale_obs", 0),
                ATARI_IMAGE_OPTION("stack_size", 4, 1, ATARI_MAX_STACK),
                {"padding_type", 0, .words = paddings},
                ATARI_FRAME_LIMIT},
    .reset = reset,
    .step = step,
    .observe = observe,
    .seed = shoal_atari_seed_as_gymnasium,
    .open = open,
    .history_ = &history,
    ATARI_COMMON_FUNCTIONS,
};
