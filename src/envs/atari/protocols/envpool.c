// The `Pong-v5` ids: EnvPool's Atari.

#include "envs/atari/protocols/moves.h"
#include "envs/atari/protocols/protocols.h"

// clang-format off
enum { STACK_NUM = OPT_OWN, FRAME_SKIP, NOOP_MAX, ZERO_DISCOUNT, EPISODIC_LIFE, REWARD_CLIP,
       USE_FIRE, HEIGHT, WIDTH, BY_AREA, GREY, REPORT_DM };
// clang-format on
enum { OBS, LIVES, REWARD, TERMINATED, RAM, IS_FIRST, DISCOUNT };

enum { ROWS_SEEN = 210 };  // taller games lose their bottom

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  atari_format format = {.rows = ROWS_SEEN,
                         .height = (int)options[HEIGHT].number,
                         .width = (int)options[WIDTH].number,
                         .depth = (int)options[STACK_NUM].number,
                         .is_grey = options[GREY].number != 0,
                         .is_bilinear = options[BY_AREA].number == 0};

  // as in EnvPool, only dm_env's timesteps have a place for the last two outputs
  if (options[REPORT_DM].number == 0) layout->outputs[IS_FIRST].name = NULL;
  return shoal_atari_open(options, (atari_choices){.format = format}, layout, model, error);
}

// Waits a random time, and presses FIRE.
static void begin_life(const shoal_data* data, size_t row, bool is_new_game) {
  const atari_model* model = model_of(data);
  atari_episode* episode = episode_at(data, row);
  atari_player player = player_at(data, row);
  if (is_new_game) shoal_atari_new_game(&player, episode);

  bool fires = option_of(data, USE_FIRE) && offers_fire(model);
  int32_t most = option_of(data, NOOP_MAX);
  int32_t no_ops = most ? shoal_atari_draw_as_cpp(episode, most) + !fires : 0;
  is_new_game |= shoal_atari_play_no_ops(&player, no_ops);
  if (fires) shoal_player_act(&player, ATARI_FIRE, 1);
  shoal_atari_end_reset(data, row, &player);

  const uint8_t* screen = current_screen(data, row);
  if (is_new_game) {
    shoal_stack_restart(&model->lens, stack_at(data, row), screen, false);
  } else {
    shoal_stack_push(&model->lens, stack_at(data, row), (atari_exposure){{screen, screen}}, NULL);
  }
  episode->lives = player_lives(&player);
  episode->reward = 0;
  episode->is_first = 1;
  episode->lives_differ = 0;
}

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  begin_life(data, row, true);
}

static bool resume(const shoal_data* data, size_t row) {
  if (play_at(data, row)->tally.is_over || episode_at(data, row)->needs_load) return false;
  begin_life(data, row, false);
  return true;
}

static atari_outcome step_row(const shoal_data* data, size_t row, atari_player* player,
                              atari_order order) {
  atari_episode* episode = episode_at(data, row);
  atari_skip skip = {option_of(data, FRAME_SKIP), .pools = true, .sees_last_frame = true};
  shoal_atari_skip(data, row, player, order, skip);

  episode->is_first = 0;
  episode->lives_differ = episode->lives != player_lives(player);
  episode->lives = player_lives(player);
  double reward = option_of(data, REWARD_CLIP) ? clipped(episode->reward) : episode->reward;
  bool ends_with_life = option_of(data, EPISODIC_LIFE) && episode->has_lost_life;
  return (atari_outcome){reward, player_is_over(player) || ends_with_life};
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[OBS]);
  for (size_t i = 0; i < count; i++) {
    const atari_play* play = play_at(data, first + i);
    const atari_episode* episode = episode_at(data, first + i);
    ((int32_t*)outputs[LIVES])[i] = play->tally.shown_lives;
    ((float*)outputs[REWARD])[i] = (float)episode->reward;
    ((int32_t*)outputs[TERMINATED])[i] = play->tally.is_over == ATARI_GAME_OVER;
    memcpy((uint8_t*)outputs[RAM] + i * ATARI_RAM_BYTES, play->console.ram, ATARI_RAM_BYTES);
    if (!option_of(data, REPORT_DM)) continue;
    ((uint8_t*)outputs[IS_FIRST])[i] = episode->is_first != 0;
    ((float*)outputs[DISCOUNT])[i] =
        option_of(data, ZERO_DISCOUNT) && episode->lives_differ ? 0.0F : 1.0F;
  }
}

const shoal_env shoal_atari_envpool = {
    .layout.outputs = {[LIVES] = {"lives", SHOAL_INT32, .is_info = true},
                       {"reward", SHOAL_FLOAT32, .is_info = true},
                       {"terminated", SHOAL_INT32, .choices = 2, .is_info = true},
                       {"ram", SHOAL_UINT8, {ATARI_RAM_BYTES}, .is_info = true},
                       {"_is_first", SHOAL_BOOL, .is_info = true},
                       {"_discount", SHOAL_FLOAT32, .is_info = true}},
    .options = {ATARI_COMMON_OPTIONS(0),
                {"stack_num", 4, 1, ATARI_MAX_STACK, true},
                {"frame_skip", 4, 1, ATARI_MAX_SKIP, true},
                {"noop_max", 30, 0, ATARI_MAX_NO_OPS, true},
                ATARI_FLAG("zero_discount_on_life_loss", 0),
                ATARI_FLAG("episodic_life", 0),
                ATARI_FLAG("reward_clip", 0),
                ATARI_FLAG("use_fire_reset", 1),
                {"img_height", 84, 1, ATARI_MAX_SIDE, true},
                {"img_width", 84, 1, ATARI_MAX_SIDE, true},
                ATARI_FLAG("use_inter_area_resize", 1),
                ATARI_FLAG("gray_scale", 1),
                ATARI_FLAG("_report_dm", 0)},
    .reset = reset,
    .step = step,
    .observe = observe,
    .limit_hides_termination = true,
    .resume = resume,
    .seed = shoal_atari_seed_directly,
    .open = open,
    ATARI_COMMON_FUNCTIONS,
};
