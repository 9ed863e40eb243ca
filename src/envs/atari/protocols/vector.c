// preset="ale": ale-py's AtariVectorEnv.

#include "envs/atari/protocols/common.h"
#include "envs/atari/protocols/protocols.h"

// clang-format off
enum { HEIGHT = OPT_OWN, WIDTH, GREY, STACK_NUM, FRAMESKIP, MAXPOOL, NOOP_MAX, EPISODIC_LIFE,
       LIFE_LOSS_INFO, REWARD_CLIPPING, USE_FIRE, MAX_FRAMES, CONTINUOUS, THRESHOLD };
// clang-format on
enum { OBS, LIVES, FRAME_NUMBER, EPISODE_FRAME_NUMBER };

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  atari_obs_format format = {.height = (int)options[HEIGHT].number,
                             .width = (int)options[WIDTH].number,
                             .depth = (int)options[STACK_NUM].number,
                             .is_grey = options[GREY].number != 0,
                             .has_channels_last = options[GREY].number == 0};
  atari_settings settings = {0, options[CONTINUOUS].number != 0, (float)options[THRESHOLD].number,
                             format};
  return shoal_atari_open(options, settings, layout, model, error);
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  const atari_model* model = model_of(data);
  atari_episode* episode = episode_at(data, row);
  atari_game game = game_at(data, row);
  shoal_atari_new_game(&game, episode);

  bool fires = option_of(data, USE_FIRE) && has_fire_action(model);
  if (fires) shoal_game_act(&game, ATARI_FIRE, 1);
  shoal_atari_play_no_ops(&game,
                          shoal_atari_uniform_int(episode, option_of(data, NOOP_MAX)) - fires);
  shoal_atari_end_reset(data, row, &game);

  episode->lives = game_lives(&game);
  episode->frames = 0;
  shoal_stack_restart(&model->preprocessor, stack_at(data, row),
                      single_frame(current_screen(data, row)), true);
}

static atari_step_result step_row(const shoal_data* data, size_t row, atari_game* game,
                                  atari_agent_input input) {
  // the limit counts only the frames since the no-ops
  atari_episode* episode = episode_at(data, row);
  int32_t limit = frame_limit(data->options[MAX_FRAMES]);
  atari_frameskip skip = {option_of(data, FRAMESKIP),
                          .frames_allowed = limit ? limit - episode->frames : 0,
                          .max_pools = option_of(data, MAXPOOL),
                          .stops_at_nonfinal_lost_life = option_of(data, EPISODIC_LIFE)};
  episode->frames += shoal_atari_play_frameskip(data, row, game, input, skip);

  episode->lives = game_lives(game);
  double reward = option_of(data, REWARD_CLIPPING) ? clipped(episode->reward) : episode->reward;
  bool uses_life_loss = option_of(data, EPISODIC_LIFE) || option_of(data, LIFE_LOSS_INFO);
  bool terminated = game_is_over(game) || (uses_life_loss && episode->has_lost_life);
  return (atari_step_result){reward, terminated, limit && episode->frames >= limit && !terminated};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

// Returns true to report `terminated` without resetting: with `life_loss_info` alone, a lost life
// is reported and the game goes on.
static bool plays_on(const shoal_data* data, size_t row) {
  int32_t limit = frame_limit(data->options[MAX_FRAMES]);
  bool is_out_of_frames = limit && episode_at(data, row)->frames >= limit;
  return !option_of(data, EPISODIC_LIFE) && !game_state_at(data, row)->status.is_over &&
         !is_out_of_frames;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[OBS]);
  for (size_t i = 0; i < count; i++) {
    const atari_game_state* state = game_state_at(data, first + i);
    ((int32_t*)outputs[LIVES])[i] = state->status.shown_lives;
    ((int32_t*)outputs[FRAME_NUMBER])[i] = (int32_t)state->frames;
    ((int32_t*)outputs[EPISODE_FRAME_NUMBER])[i] = state->episode_frames;
  }
}

// Refuses another `maxpool` once a step has put an image on the stack, unless steps have one frame.
static uint32_t convert(const shoal_conversion* conversion) {
  bool has_pooled = shoal_saved_elapsed(conversion) > 0 && conversion->saved[FRAMESKIP].number > 1;
  return shoal_atari_convert(conversion) | (has_pooled ? shoal_changed(conversion, MAXPOOL) : 0);
}

static const shoal_history history = {.convert = convert};

const shoal_env shoal_atari_vector = {
    .layout.outputs = {[LIVES] = {"lives", SHOAL_INT32, .is_info = true},
                       {"frame_number", SHOAL_INT32, .is_info = true},
                       {"episode_frame_number", SHOAL_INT32, .is_info = true}},
    .options = {ATARI_COMMON_OPTIONS(0),
                ATARI_IMAGE_OPTION("img_height", 84, 1, ATARI_MAX_SIDE),
                ATARI_IMAGE_OPTION("img_width", 84, 1, ATARI_MAX_SIDE),
                ATARI_IMAGE_OPTION("grayscale", 1, 0, 1),
                ATARI_IMAGE_OPTION("stack_num", 4, 1, ATARI_MAX_STACK),
                {"frameskip", 4, 1, ATARI_MAX_SKIP, true},
                ATARI_FLAG("maxpool", 1),
                {"noop_max", 30, 0, ATARI_MAX_NO_OPS, true},
                ATARI_FLAG("episodic_life", 0),
                ATARI_FLAG("life_loss_info", 0),
                ATARI_FLAG("reward_clipping", 1),
                ATARI_FLAG("use_fire_reset", 1),
                ATARI_FRAME_LIMIT,
                ATARI_CONTINUOUS_OPTIONS},
    .reset = reset,
    .step = step,
    .observe = observe,
    .plays_on = plays_on,
    .score_ = shoal_atari_score,
    .seed = shoal_atari_seed_directly,
    .open = open,
    .history_ = &history,
    ATARI_COMMON_FUNCTIONS,
};
