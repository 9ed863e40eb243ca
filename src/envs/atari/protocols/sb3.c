// preset="sb3": Stable-Baselines3's AtariWrapper over ale-py's AtariEnv, and its VecFrameStack.
//
// Unlike the other libraries, SB3 takes whole agent steps inside a reset: one of NOOP after a lost
// life, and two that press FIRE and the action after it. Those steps are sticky, they score, and
// they may lose a life or end the game. So the file has stages that steps and resets both use.

#include "envs/atari/protocols/common.h"
#include "envs/atari/protocols/protocols.h"

// clang-format off
enum { NOOP_MAX = OPT_OWN, FRAME_SKIP, SCREEN_SIZE, ENDS_AT_LOST_LIFE, CLIP_REWARD,
       WRAPPER_STICKY, N_STACK, ALE_FRAMESKIP, MAX_FRAMES };
// clang-format on

// The columns that only this protocol has. The frames are the two that were last kept for
// max-pooling. They outlast a step and a game, because a step that ends early shows the older ones.
enum { COLUMN_WRAPPERS = COLUMN_IMAGES + 1, COLUMN_KEPT_FRAMES };

// What SB3's wrappers remember of one env.
typedef struct sb3_wrappers {
  int64_t score;           // of this game, with its resets' points: the sum that Monitor keeps
  int64_t reported_score;  // the sum of `points` since the engine last called `reset`
  int64_t points;          // what the last step reports to `score_`
  uint32_t held_action;    // the one that `action_repeat_probability` repeats
  uint32_t unused;
} sb3_wrappers;

static const shoal_part wrapper_parts[] = {
    {"score", SHOAL_INT64, offsetof(sb3_wrappers, score), 1},
    {"reported_score", SHOAL_INT64, offsetof(sb3_wrappers, reported_score), 1},
    {"points", SHOAL_INT64, offsetof(sb3_wrappers, points), 1},
    {"held_action", SHOAL_UINT32, offsetof(sb3_wrappers, held_action), 1},
    {NULL},
};

static sb3_wrappers* wrappers_at(const shoal_data* data, size_t row) {
  return (sb3_wrappers*)data->state[COLUMN_WRAPPERS] + row;
}

static uint8_t* kept_frame_at(const shoal_data* data, size_t row, size_t slot) {
  return (uint8_t*)data->state[COLUMN_KEPT_FRAMES] +
         (2 * row + slot) * screen_pixels(model_of(data));
}

static shoal_status open(const shoal_option* options, shoal_layout* layout, void** model,
                         shoal_error* error) {
  atari_obs_format format = {.height = (int)options[SCREEN_SIZE].number,
                             .width = (int)options[SCREEN_SIZE].number,
                             .depth = (int)options[N_STACK].number,
                             .is_grey = true,
                             .pools_in_colour = true,
                             .has_stack_last = true};
  atari_settings settings = {frame_limit(options[MAX_FRAMES]), .format = format};
  shoal_status status = shoal_atari_check_frameskip(options[ALE_FRAMESKIP], error);
  if (!status) status = shoal_atari_open(options, settings, layout, model, error);
  if (status) return status;

  layout->state[COLUMN_WRAPPERS] =
      (shoal_field){"wrappers", SHOAL_UINT8, {sizeof(sb3_wrappers)}, .parts = wrapper_parts};
  layout->state[COLUMN_KEPT_FRAMES] = layout->state[COLUMN_SCREENS];
  layout->state[COLUMN_KEPT_FRAMES].name = "kept_frames";
  return SHOAL_OK;
}

//-------------------------------------------- stages ---------------------------------------------

// One env, for the length of a reset or a step.
typedef struct sb3_env {
  const shoal_data* data;
  size_t row;
  atari_game* game;
  uint32_t is_seeded;                      // this reset has a seed, which each new game takes again
  uint8_t changed_rows[ATARI_MAX_HEIGHT];  // of the kept frames
} sb3_env;

static bool has_game_ended(const atari_game* game) {
  return game_is_over(game) || game_is_out_of_frames(game);
}

// Takes one step of ale-py's env, with the wrapper's sticky action, and returns its reward.
static int64_t act(sb3_env* env, atari_action action, bool needs_pixels) {
  const shoal_option* options = env->data->options;
  sb3_wrappers* wrappers = wrappers_at(env->data, env->row);
  atari_episode* episode = episode_at(env->data, env->row);
  double stickiness = options[WRAPPER_STICKY].number;
  if (stickiness == 0 || shoal_random_uniform(&episode->numpy_rng, 0, 1) >= stickiness)
    wrappers->held_action = action;

  atari_agent_input input = {wrappers->held_action % ATARI_NUM_ACTIONS, 1};
  int64_t reward =
      shoal_atari_play_ale_step(env->game, episode, input, options[ALE_FRAMESKIP], needs_pixels);
  wrappers->score += reward;
  return reward;
}

// Copies the screen over one of the kept frames, and flags the rows that this changes.
static void keep_frame(sb3_env* env, size_t slot) {
  const uint8_t* screen = shoal_game_capture_frame(env->game, false);
  uint8_t* kept = kept_frame_at(env->data, env->row, slot);
  for (size_t at = 0; at < screen_pixels(model_of(env->data)); at += ATARI_WIDTH) {
    if (memcmp(kept + at, screen + at, ATARI_WIDTH) == 0) continue;
    memcpy(kept + at, screen + at, ATARI_WIDTH);
    env->changed_rows[at / ATARI_WIDTH] = 1;
  }
}

static atari_frame_pair kept_frames(const sb3_env* env) {
  return (atari_frame_pair){
      {kept_frame_at(env->data, env->row, 0), kept_frame_at(env->data, env->row, 1)}};
}

// Takes one agent step, and keeps its last two frames. The reward is not clipped.
static atari_step_result play_step(sb3_env* env, atari_action action) {
  int32_t frames = option_of(env->data, FRAME_SKIP);
  int32_t lives_before = game_lives(env->game);
  int64_t reward = 0;
  for (int32_t left = frames - 1; left >= 0; left--) {
    reward += act(env, action, left < 2);
    if (left == 1 || frames == 1) keep_frame(env, 0);
    if (left == 0) keep_frame(env, 1);
    if (has_game_ended(env->game)) break;
  }

  // the last life does not count, as some games show no lives for a while before they end
  int32_t lives = game_lives(env->game);
  bool ends_with_life =
      option_of(env->data, ENDS_AT_LOST_LIFE) && lives > 0 && lives < lives_before;
  return (atari_step_result){(double)reward, game_is_over(env->game) || ends_with_life,
                             game_is_out_of_frames(env->game)};
}

// Resets ale-py's env, and what the wrappers keep for one game.
static void reset_game(sb3_env* env) {
  atari_episode* episode = episode_at(env->data, env->row);
  episode->needs_load = env->is_seeded;
  env->game->needs_pixels = false;
  shoal_atari_new_game(env->game, episode);
  sb3_wrappers* wrappers = wrappers_at(env->data, env->row);
  wrappers->score = 0;
  wrappers->held_action = model_of(env->data)->actions[0];
}

// Starts a new game, and plays a random number of no-ops. Action 0 stands for NOOP.
static void begin_game(sb3_env* env) {
  reset_game(env);
  int32_t most = option_of(env->data, NOOP_MAX);
  shoal_random* random = &episode_at(env->data, env->row)->numpy_rng;
  int32_t no_ops = most ? shoal_random_integer(random, 1, most + 1) : 0;
  for (int32_t i = 0; i < no_ops && !game_is_stuck(env->game); i++) {
    act(env, model_of(env->data)->actions[0], false);
    if (has_game_ended(env->game)) reset_game(env);
  }
}

// Goes on after an episode's end: with a step of NOOP if only a life was lost, and with a new game
// if this one has ended, before that step or in it. Returns the frames that the agent would see.
static atari_frame_pair begin_life(sb3_env* env, bool is_new_game) {
  if (!is_new_game && !has_game_ended(env->game)) {
    play_step(env, model_of(env->data)->actions[0]);
    if (!has_game_ended(env->game)) return kept_frames(env);
  }
  begin_game(env);
  return single_frame(shoal_game_capture_frame(env->game, false));
}

// Starts an episode, and a new frame stack. A game with FIRE takes a step each of actions 1 and 2.
// The stack shows the second step, even if that ends the episode and another has to begin.
static void begin_episode(const shoal_data* data, size_t row, bool is_new_game) {
  const atari_model* model = model_of(data);
  atari_game game = game_at(data, row);
  sb3_env env = {data, row, &game, episode_at(data, row)->needs_load};
  atari_frame_pair frames = begin_life(&env, is_new_game);

  bool has_ended = false;
  for (int index = 1; index <= 2 && has_fire_action(model); index++) {
    if (has_ended) begin_life(&env, false);
    if (game_is_stuck(&game)) break;
    atari_step_result result = play_step(&env, model->actions[index]);
    has_ended = result.terminated || result.truncated;
    frames = kept_frames(&env);
  }
  shoal_stack_restart(&model->preprocessor, stack_at(data, row), frames, true);
  if (has_ended && !game_is_stuck(&game)) begin_life(&env, false);

  shoal_atari_end_reset(data, row, &game);
  wrappers_at(data, row)->points = 0;
}

//--------------------------------------------- hooks ---------------------------------------------

static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  (void)options;
  // a seed decides everything, so frames from before it must not show; index 0 is black
  if (episode_at(data, row)->needs_load)
    memset(kept_frame_at(data, row, 0), 0, 2 * screen_pixels(model_of(data)));
  *wrappers_at(data, row) = (sb3_wrappers){0};
  begin_episode(data, row, true);
}

static bool can_resume(const shoal_data* data, size_t row) {
  atari_game game = {&model_of(data)->config, game_state_at(data, row)};
  return option_of(data, ENDS_AT_LOST_LIFE) && !has_game_ended(&game) &&
         !episode_at(data, row)->needs_load;
}

static bool resume(const shoal_data* data, size_t row) {
  if (!can_resume(data, row)) return false;
  begin_episode(data, row, false);
  return true;
}

static atari_step_result step_row(const shoal_data* data, size_t row, atari_game* game,
                                  atari_agent_input input) {
  sb3_env env = {data, row, game};
  atari_step_result result = play_step(&env, input.action);
  shoal_stack_push(&model_of(data)->preprocessor, stack_at(data, row), kept_frames(&env),
                   env.changed_rows);

  // Report the change in the game's score since the last step. The engine adds these up, and so
  // gets the return that SB3's Monitor has, which includes points scored during resets. If a game
  // ended inside `resume`, the score restarted from 0, so the change also cancels that game's
  // points. SB3 never reports such a game either.
  sb3_wrappers* wrappers = wrappers_at(data, row);
  wrappers->points = wrappers->score - wrappers->reported_score;
  wrappers->reported_score = wrappers->score;

  if (option_of(data, CLIP_REWARD)) result.reward = clipped((int64_t)result.reward);
  return result;
}

static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {
  shoal_atari_step_each(data, first, count, io, step_row);
}

static shoal_score_ score(const shoal_data* data, size_t row) {
  return (shoal_score_){(double)wrappers_at(data, row)->points, can_resume(data, row)};
}

static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  shoal_atari_write_stacks(data, first, count, outputs[0]);
  shoal_atari_write_gymnasium_info(data, first, count, outputs);
}

static const shoal_history history = {.convert = shoal_atari_convert};

const shoal_env shoal_atari_sb3 = {
    .layout.outputs = {{"obs"}, ATARI_GYMNASIUM_INFO},
    .options = {ATARI_COMMON_OPTIONS(0.25),
                {"noop_max", 30, 0, ATARI_MAX_NO_OPS, true},
                {"frame_skip", 4, 1, ATARI_MAX_SKIP, true},
                ATARI_IMAGE_OPTION("screen_size", 84, 1, ATARI_MAX_SIDE),
                ATARI_FLAG("terminal_on_life_loss", 1),
                ATARI_FLAG("clip_reward", 1),
                {"action_repeat_probability", 0, 0, 1},
                ATARI_IMAGE_OPTION("n_stack", 1, 1, ATARI_MAX_STACK),
                ATARI_ALE_FRAMESKIP(1),
                ATARI_FRAME_LIMIT},
    .reset = reset,
    .step = step,
    .observe = observe,
    .resume = resume,
    .score_ = score,
    .seed = shoal_atari_seed_as_gymnasium,
    .open = open,
    .history_ = &history,
    ATARI_COMMON_FUNCTIONS,
};
