#include "envs/atari/protocols/common.h"

//------------------------------------------- randomness ------------------------------------------

void shoal_atari_seed_as_gymnasium(const shoal_data* data, size_t row, shoal_seed seed) {
  atari_episode* episode = episode_at(data, row);
  shoal_seed_expand(seed, episode->seeds, 2);
  episode->needs_load = 1;
}

// EnvPool and AtariVectorEnv take 32-bit seeds. A longer one is hashed, so that all its bits count.
void shoal_atari_seed_directly(const shoal_data* data, size_t row, shoal_seed seed) {
  atari_episode* episode = episode_at(data, row);
  shoal_atari_seed_as_gymnasium(data, row, seed);
  if (!seed.high && seed.low <= UINT32_MAX)
    episode->seeds[0] = episode->seeds[1] = (uint32_t)seed.low;
}

// This is Lemire's method. State may be arbitrary bytes, and an all-zero MT19937 yields only 0, so
// the rejection loop is bounded.
int32_t shoal_atari_uniform_int(atari_episode* episode, int32_t end) {
  uint32_t count = (uint32_t)end;
  uint64_t product = 0;
  for (int tries = 0; end > 1 && tries < 64; tries++) {
    product = (uint64_t)shoal_twister_bits(&episode->no_op_rng) * count;
    if ((uint32_t)product >= -count % count) break;
  }
  return (int32_t)(product >> 32);
}

//-------------------------------------------- resets ---------------------------------------------

void shoal_atari_new_game(atari_game* game, atari_episode* episode) {
  if (episode->needs_load) {
    episode->needs_load = 0;
    episode->numpy_rng = shoal_random_seeded((shoal_seed){episode->seeds[0]});
    shoal_twister_seed(&episode->no_op_rng, episode->seeds[0]);
    shoal_game_load(game, episode->seeds[1]);
  }
  shoal_game_reset(game);
}

bool shoal_atari_play_no_ops(atari_game* game, int32_t count) {
  bool has_restarted = false;
  for (int32_t i = 0; i < count && !game_is_stuck(game); i++) {
    shoal_game_act(game, ATARI_NOOP, 1);
    if (!game_is_over(game)) continue;
    shoal_game_reset(game);
    has_restarted = true;
  }
  return has_restarted;
}

static void report_stuck(const shoal_data* data, size_t row) {
  shoal_error cause;
  shoal_atari_fail_stuck(&model_of(data)->config, &cause);
  shoal_env_fail(data, row, cause.message);
}

void shoal_atari_end_reset(const shoal_data* data, size_t row, atari_game* game) {
  shoal_game_detach(game);
  if (game_is_stuck(game)) report_stuck(data, row);
}

//-------------------------------------------- steps ----------------------------------------------

// Decodes one env's action, discrete or continuous.
static atari_agent_input read_action(const atari_model* model, const void* actions, size_t index) {
  if (!model->settings.is_continuous) {
    return (atari_agent_input){model->actions[((const int32_t*)actions)[index]], 1};
  }

  // a continuous action is the stick's radius and angle, and the fire button
  static const atari_action directions[3][3] = {{ATARI_DOWNLEFT, ATARI_DOWN, ATARI_DOWNRIGHT},
                                                {ATARI_LEFT, ATARI_NOOP, ATARI_RIGHT},
                                                {ATARI_UPLEFT, ATARI_UP, ATARI_UPRIGHT}};
  const float* polar = (const float*)actions + 3 * index;
  float threshold = model->settings.threshold;
  double angle = polar[1];
  float x = polar[0] * (float)cos(angle);
  float y = polar[0] * (float)sin(angle);
  atari_action action =
      directions[1 + (y > threshold) - (y < -threshold)][1 + (x > threshold) - (x < -threshold)];
  if (polar[2] > threshold) action = action ? action + (ATARI_UPFIRE - ATARI_UP) : ATARI_FIRE;
  return (atari_agent_input){action, polar[0]};
}

void shoal_atari_step_each(const shoal_data* data, size_t first, size_t count,
                           const shoal_transition* io, atari_step_row_fn* step_row) {
  for (size_t i = 0, row = first; i < count; i++, row++) {
    atari_game game = game_at(data, row);
    atari_step_result result =
        step_row(data, row, &game, read_action(model_of(data), io->action, i));
    shoal_game_detach(&game);
    if (game_is_stuck(&game)) {
      report_stuck(data, row);
      result = (atari_step_result){.truncated = true};
    }
    io->reward[i] = result.reward;
    io->terminated[i] = result.terminated;
    io->truncated[i] = result.truncated;
  }
}

shoal_status shoal_atari_check_frameskip(shoal_option frameskip, shoal_error* error) {
  if (!frameskip.is_pair || frameskip.number < frameskip.second) return SHOAL_OK;
  return shoal_fail(error, SHOAL_BAD_VALUE, "frameskip (%g, %g) is empty: its end is left out",
                    frameskip.number, frameskip.second);
}

int64_t shoal_atari_play_ale_step(atari_game* game, atari_episode* episode, atari_agent_input input,
                                  shoal_option frameskip, bool needs_pixels) {
  int32_t frames = shoal_random_integer(&episode->numpy_rng, (int32_t)frameskip.number,
                                        (int32_t)frameskip.second);

  // the loop runs on after game over, because the sticky-action generator must still advance
  int64_t reward = 0;
  for (int32_t left = frames; left > 0; left--) {
    game->needs_pixels = needs_pixels && left <= 2;
    reward += shoal_game_act(game, input.action, input.strength);
  }
  return reward;
}

// Plays one frame of a step, and returns whether the step must stop early.
static bool play_frame(atari_game* game, atari_episode* episode, atari_agent_input input,
                       atari_frameskip skip) {
  episode->reward += shoal_game_act(game, input.action, input.strength);
  int32_t lives = game_lives(game);
  episode->has_lost_life = lives < episode->lives && (lives > 0 || skip.stops_at_any_lost_life);
  if (skip.stops_at_any_lost_life) episode->lives = lives;
  bool uses_life_loss = skip.stops_at_any_lost_life || skip.stops_at_nonfinal_lost_life;
  return game_is_over(game) || game_is_out_of_frames(game) ||
         (uses_life_loss && episode->has_lost_life);
}

int32_t shoal_atari_play_frameskip(const shoal_data* data, size_t row, atari_game* game,
                                   atari_agent_input input, atari_frameskip skip) {
  atari_episode* episode = episode_at(data, row);
  episode->reward = 0;
  const uint8_t* captured_frames[2] = {NULL, NULL};  // the second-to-last frame, and the last
  int32_t played = 0;
  for (bool stops = false; !stops && played < skip.frames; played++) {
    int32_t left = skip.frames - 1 - played;
    game->needs_pixels = left < 2;
    stops = play_frame(game, episode, input, skip) || played + 1 == skip.frames_allowed;
    if (left < 2 && (!stops || skip.captures_last_frame))
      captured_frames[1 - left] = shoal_game_capture_frame(game, left == 1);
  }

  // the references max-pool in place, so a step that is cut short keeps pixels of the previous one
  if (!skip.max_pools) captured_frames[0] = NULL;
  atari_frame_pair frame_pair = {{captured_frames[0] ? captured_frames[0] : captured_frames[1],
                                  captured_frames[1] ? captured_frames[1] : captured_frames[0]},
                                 .keeps_old = !captured_frames[1] && !skip.captures_last_frame};
  const uint8_t* changed_rows = captured_frames[0] && captured_frames[1]
                                    ? shoal_game_changed_rows(game, captured_frames)
                                    : NULL;
  shoal_stack_push(&model_of(data)->preprocessor, stack_at(data, row), frame_pair, changed_rows);
  return played;
}

//------------------------------------------- outputs ---------------------------------------------

void shoal_atari_write_stacks(const shoal_data* data, size_t first, size_t count, void* out) {
  const atari_preprocessor* preprocessor = &model_of(data)->preprocessor;
  size_t bytes = format_stack_bytes(&preprocessor->format);
  for (size_t i = 0; i < count; i++)
    shoal_stack_write(preprocessor, stack_at(data, first + i), (uint8_t*)out + i * bytes);
}

void shoal_atari_write_gymnasium_info(const shoal_data* data, size_t first, size_t count,
                                      void* const* outputs) {
  for (size_t i = 0; i < count; i++) {
    const atari_game_state* state = game_state_at(data, first + i);
    ((int64_t*)outputs[1])[i] = state->status.shown_lives;
    ((int64_t*)outputs[2])[i] = state->episode_frames;
    ((int64_t*)outputs[3])[i] = state->frames;
  }
}
