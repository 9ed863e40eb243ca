// preset="ale": ale-py's AtariVectorEnv.

#include "envs/atari/protocols/moves.h"
#include "envs/atari/protocols/protocols.h"

// clang-format off
enum { HEIGHT = OPT_OWN, WIDTH, GREY, STACK_NUM, FRAMESKIP, MAXPOOL, NOOP_MAX, EPISODIC_LIFE,
       LIFE_LOSS_INFO, REWARD_CLIPPING, USE_FIRE, MAX_FRAMES, CONTINUOUS, THRESHOLD };
// clang-format on
enum { OBS, LIVES, FRAME_NUMBER, EPISODE_FRAME_NUMBER };

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  atari_format format = {.height = (int)options[HEIGHT].number,
                         .width = (int)options[WIDTH].number,
                         .depth = (int)options[STACK_NUM].number,
                         .is_grey = options[GREY].number != 0,
                         .has_channels_last = options[GREY].number == 0};
  atari_choices choices = {0, options[CONTINUOUS].number != 0, (float)options[THRESHOLD].number,
                           format};
  return shoal_atari_open(options, choices, layout, model, error);
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  const atari_model* model = model_of(data);
  atari_episode* episode = episode_at(data, row);
  atari_player player = player_at(data, row);
  shoal_atari_new_game(&player, episode);

  bool fires = option_of(data, USE_FIRE) && offers_fire(model);
  if (fires) shoal_player_act(&player, ATARI_FIRE, 1);
  shoal_atari_play_no_ops(&player,
                          shoal_atari_draw_as_cpp(episode, option_of(data, NOOP_MAX)) - fires);
  shoal_atari_end_reset(data, row, &player);

  episode->lives = player_lives(&player);
  episode->frames = 0;
  shoal_stack_restart(&model->lens, stack_at(data, row), current_screen(data, row), true);
}

static atari_outcome step_row(const shoal_data* data, size_t row, atari_player* player,
                              atari_order order) {
  // the limit counts only the frames since the no-ops
  atari_episode* episode = episode_at(data, row);
  int32_t limit = frame_limit(data->options[MAX_FRAMES]);
  atari_skip skip = {option_of(data, FRAMESKIP),
                     .frames_allowed = limit ? limit - episode->frames : 0,
                     .pools = option_of(data, MAXPOOL),
                     .stops_at_spare_lost_life = option_of(data, EPISODIC_LIFE)};
  episode->frames += shoal_atari_skip(data, row, player, order, skip);

  episode->lives = player_lives(player);
  double reward = option_of(data, REWARD_CLIPPING) ? clipped(episode->reward) : episode->reward;
  bool minds_lives = option_of(data, EPISODIC_LIFE) || option_of(data, LIFE_LOSS_INFO);
  bool terminated = player_is_over(player) || (minds_lives && episode->has_lost_life);
  return (atari_outcome){reward, terminated, limit && episode->frames >= limit && !terminated};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

// With life_loss_info alone, a lost life is reported and play goes on.
static bool plays_on(const shoal_data* data, size_t row) {
  int32_t limit = frame_limit(data->options[MAX_FRAMES]);
  bool is_out_of_frames = limit && episode_at(data, row)->frames >= limit;
  return !option_of(data, EPISODIC_LIFE) && !play_at(data, row)->tally.is_over && !is_out_of_frames;
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[OBS]);
  for (size_t i = 0; i < count; i++) {
    const atari_play* play = play_at(data, first + i);
    ((int32_t*)outputs[LIVES])[i] = play->tally.shown_lives;
    ((int32_t*)outputs[FRAME_NUMBER])[i] = (int32_t)play->frames;
    ((int32_t*)outputs[EPISODE_FRAME_NUMBER])[i] = play->episode_frames;
  }
}

const shoal_env shoal_atari_vector = {
    .layout.outputs = {[LIVES] = {"lives", SHOAL_INT32, .is_info = true},
                       {"frame_number", SHOAL_INT32, .is_info = true},
                       {"episode_frame_number", SHOAL_INT32, .is_info = true}},
    .options = {ATARI_COMMON_OPTIONS(0),
                {"img_height", 84, 1, ATARI_MAX_SIDE, true},
                {"img_width", 84, 1, ATARI_MAX_SIDE, true},
                ATARI_FLAG("grayscale", 1),
                {"stack_num", 4, 1, ATARI_MAX_STACK, true},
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
    .seed = shoal_atari_seed_directly,
    .open = open,
    ATARI_COMMON_FUNCTIONS,
};
