// The `Pong-v5` ids: EnvPool's Atari.

#include "envs/atari/protocols/common.h"
#include "envs/atari/protocols/protocols.h"

// Indices of this protocol's options, and of its outputs.
// clang-format off
enum { STACK_NUM = OPT_OWN, FRAME_SKIP, NOOP_MAX, ZERO_DISCOUNT, EPISODIC_LIFE, REWARD_CLIP,
       USE_FIRE, HEIGHT, WIDTH, BY_AREA, GREY, REPORT_DM };
// clang-format on
enum { OBS, LIVES, REWARD, TERMINATED, RAM, IS_FIRST, DISCOUNT };

enum { ROWS_SEEN = 210 };  // EnvPool crops taller screens at the bottom

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  atari_obs_format format = {.rows = ROWS_SEEN,
                             .height = (int)options[HEIGHT].number,
                             .width = (int)options[WIDTH].number,
                             .depth = (int)options[STACK_NUM].number,
                             .is_grey = options[GREY].number != 0,
                             .is_bilinear = options[BY_AREA].number == 0};

  // as in EnvPool, only dm_env's timesteps have a place for the last two outputs
  if (options[REPORT_DM].number == 0) layout->outputs[IS_FIRST].name = NULL;
  return shoal_atari_open(options, (atari_settings){.format = format}, layout, model, error);
}

// Starts an episode, in a new game or after a lost life: plays a random number of no-ops, presses
// FIRE, and updates the frame stack.
static void begin_life(const shoal_data* data, size_t row, bool is_new_game) {
  const atari_model* model = model_of(data);
  atari_episode* episode = episode_at(data, row);
  atari_game game = game_at(data, row);
  if (is_new_game) shoal_atari_new_game(&game, episode);

  bool fires = option_of(data, USE_FIRE) && has_fire_action(model);
  int32_t most = option_of(data, NOOP_MAX);
  int32_t no_ops = most ? shoal_atari_uniform_int(episode, most) + !fires : 0;
  is_new_game |= shoal_atari_play_no_ops(&game, no_ops);
  if (fires) shoal_game_act(&game, ATARI_FIRE, 1);
  shoal_atari_end_reset(data, row, &game);

  atari_frame_pair frame = single_frame(current_screen(data, row));
  if (is_new_game) {
    shoal_stack_restart(&model->preprocessor, stack_at(data, row), frame, false);
  } else {
    shoal_stack_push(&model->preprocessor, stack_at(data, row), frame, NULL);
  }
  episode->lives = game_lives(&game);
  episode->reward = 0;
  episode->is_first = 1;
  episode->lives_differ = 0;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  begin_life(data, row, true);
}

static bool can_resume(const shoal_data* data, size_t row) {
  return option_of(data, EPISODIC_LIFE) && !game_state_at(data, row)->status.is_over &&
         !episode_at(data, row)->needs_load;
}

static shoal_score_ score(const shoal_data* data, size_t row) {
  return (shoal_score_){episode_at(data, row)->reward, can_resume(data, row)};
}

// Continues the same game in an automatic reset, as `episodic_life` needs. Returns false if a new
// game is due instead.
static bool resume(const shoal_data* data, size_t row) {
  if (!can_resume(data, row)) return false;
  begin_life(data, row, false);
  return true;
}

static atari_step_result step_row(const shoal_data* data, size_t row, atari_game* game,
                                  atari_agent_input input) {
  atari_episode* episode = episode_at(data, row);
  atari_frameskip skip = {option_of(data, FRAME_SKIP), .max_pools = true,
                          .captures_last_frame = true};
  shoal_atari_play_frameskip(data, row, game, input, skip);

  episode->is_first = 0;
  episode->lives_differ = episode->lives != game_lives(game);
  episode->lives = game_lives(game);
  double reward = option_of(data, REWARD_CLIP) ? clipped(episode->reward) : episode->reward;
  bool ends_with_life = option_of(data, EPISODIC_LIFE) && episode->has_lost_life;
  return (atari_step_result){reward, game_is_over(game) || ends_with_life};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[OBS]);
  for (size_t i = 0; i < count; i++) {
    const atari_game_state* state = game_state_at(data, first + i);
    const atari_episode* episode = episode_at(data, first + i);
    ((int32_t*)outputs[LIVES])[i] = state->status.shown_lives;
    ((float*)outputs[REWARD])[i] = (float)episode->reward;
    ((int32_t*)outputs[TERMINATED])[i] = state->status.is_over == ATARI_GAME_OVER;
    memcpy((uint8_t*)outputs[RAM] + i * ATARI_RAM_BYTES, state->console.ram, ATARI_RAM_BYTES);
    if (!option_of(data, REPORT_DM)) continue;
    ((uint8_t*)outputs[IS_FIRST])[i] = episode->is_first != 0;
    ((float*)outputs[DISCOUNT])[i] =
        option_of(data, ZERO_DISCOUNT) && episode->lives_differ ? 0.0F : 1.0F;
  }
}

static const shoal_history history = {.convert = shoal_atari_convert};

const shoal_env shoal_atari_envpool = {
    .layout.outputs = {[LIVES] = {"lives", SHOAL_INT32, .is_info = true},
                       {"reward", SHOAL_FLOAT32, .is_info = true},
                       {"terminated", SHOAL_INT32, .choices = 2, .is_info = true},
                       {"ram", SHOAL_UINT8, {ATARI_RAM_BYTES}, .is_info = true},
                       {"_is_first", SHOAL_BOOL, .is_info = true},
                       {"_discount", SHOAL_FLOAT32, .is_info = true}},
    .options = {ATARI_COMMON_OPTIONS(0),
                ATARI_IMAGE_OPTION("stack_num", 4, 1, ATARI_MAX_STACK),
                {"frame_skip", 4, 1, ATARI_MAX_SKIP, true},
                {"noop_max", 30, 0, ATARI_MAX_NO_OPS, true},
                ATARI_FLAG("zero_discount_on_life_loss", 0),
                ATARI_FLAG("episodic_life", 0),
                ATARI_FLAG("reward_clip", 0),
                ATARI_FLAG("use_fire_reset", 1),
                ATARI_IMAGE_OPTION("img_height", 84, 1, ATARI_MAX_SIDE),
                ATARI_IMAGE_OPTION("img_width", 84, 1, ATARI_MAX_SIDE),
                ATARI_IMAGE_OPTION("use_inter_area_resize", 1, 0, 1),
                ATARI_IMAGE_OPTION("gray_scale", 1, 0, 1),
                ATARI_FLAG("_report_dm", 0)},
    .reset = reset,
    .step = step,
    .observe = observe,
    .limit_hides_termination = true,
    .resume = resume,
    .score_ = score,
    .seed = shoal_atari_seed_directly,
    .open = open,
    .history_ = &history,
    ATARI_COMMON_FUNCTIONS,
};
